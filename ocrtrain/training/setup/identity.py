"""What makes a run the same run, so that no checkpoint is resumed on other data."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from ocrtrain.errors import TrainingError
from ocrtrain.network import vgsl
from ocrtrain.options import Kind
from ocrtrain.rendering.options import TEXT_AND_FONTS
from ocrtrain.runtime.files import read_bytes
from ocrtrain.training.setup import options as parts
from ocrtrain.training.setup.inputs import RunInputs
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.state import Origin


def run_identity(options: TrainOptions, inputs: RunInputs) -> dict[str, str]:
    """A description of each part that an option names. A file counts by its contents."""
    identity = _of_lines(options, inputs)
    if inputs.starts_in_place:
        return identity
    special = identity | _of_model(options, inputs)
    for name, option in options.declared().items():
        value = getattr(options, name)
        if option.identity is None:
            continue
        if option.identity in special:
            description = special[option.identity]
        elif value == options.defaults()[name]:
            description = ""
        else:
            description = _digest(read_bytes(Path(value))) if option.is_input else str(value)
        if description:
            identity[option.identity] = description
    return identity


def require_same_run(origin: Origin, identity: Mapping[str, str], checkpoint: Path) -> None:
    """An option that is no longer given is no difference, since the checkpoint has its effect."""
    changes = [
        f"\n  {part}: then {origin.identity.get(part, 'not given')}; now {now}"
        for part, now in identity.items()
        if origin.identity.get(part, now if origin.imported else None) != now
    ]
    if changes:
        raise TrainingError(
            f"{checkpoint} belongs to a different run:{''.join(changes)}\nRepeat the earlier "
            f"options to resume it. To build on it, use --continue_from {checkpoint} with another "
            "--model_output; to start afresh, only another --model_output."
        )


def describe_changes(origin: Origin, options: TrainOptions) -> Iterator[str]:
    """On resuming: a sentence for each changed option, which says whether it takes effect."""
    given = options.described()
    for name, option in options.declared().items():
        then, now = origin.options.get(name), given.get(name)
        if then == now or name == "model_output":
            continue
        if option.only_at_start:
            effect = "No effect: the checkpoint has the model."
        elif option.identity:
            effect = "No effect: the run stays the same." if now else "No effect: it still holds."
        else:
            effect = "This takes effect." if now else "The default takes effect."
        if option.kind == Kind.SWITCH:
            flag = f"--no_{name}" if options.defaults()[name] else (*option.flags, f"--{name}")[0]
            yield f"{flag} is {'new' if now else 'now left out'}. {effect}"
        else:
            change = f"is now {now}" if now else "is now left out"
            yield f"--{name} was {then or 'not given'} and {change}. {effect}"


def _of_lines(options: TrainOptions, inputs: RunInputs) -> dict[str, str]:
    real, evaluation, generator = inputs.lines.real, inputs.lines.evaluation, inputs.lines.generator
    otherwise = "held out" if options.holdout else "the training lines"
    return {
        parts.TRAINING_LINES: real.fingerprint() if real else "none",
        parts.EVAL_LINES: evaluation.fingerprint() if evaluation else otherwise,
        TEXT_AND_FONTS: generator.fingerprint if generator else "none",
    }


def _of_model(options: TrainOptions, inputs: RunInputs) -> dict[str, str]:
    """The description is empty for an option that has no effect in this run."""
    parent, target = inputs.models.parent, inputs.models.target
    described = dict.fromkeys((parts.START_MODEL, parts.GIVEN_ALPHABET, parts.NETWORK), "")
    if parent:
        matrices = b"".join(w.astype("<f4").tobytes() for _, w in sorted(parent.weights.items()))
        described[parts.START_MODEL] = f"{vgsl.describe(parent.network)}, {_digest(matrices)}"
    if target:
        symbols = target.alphabet.symbols
        digest = _digest(repr(symbols).encode())
        described[parts.GIVEN_ALPHABET] = f"{len(symbols)} symbols, {digest}"
    if options.net_spec and (not parent or options.append_index is not None):
        described[parts.NETWORK] = "".join(vgsl.spelt_out(options.net_spec).split())
    return described


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
