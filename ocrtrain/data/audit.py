"""What is wrong with a corpus, or worth knowing, before any time is spent on it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ocrtrain.data.corpus import Corpus
from ocrtrain.data.line import Rejection
from ocrtrain.errors import DataError
from ocrtrain.images.preparation import InputForm
from ocrtrain.network.layers import Layer, input_layer, strides
from ocrtrain.text.alphabet import Alphabet, steps_needed
from ocrtrain.text.normalise import name_characters

RARE_BELOW = 5


def input_form(network: Layer) -> InputForm:
    layer = input_layer(network)
    return InputForm(layer.height, layer.outputs)


def trainable(corpus: Corpus, network: Layer, alphabet: Alphabet) -> Corpus:
    """The corpus without the lines that are too narrow for this network to spell their text."""
    form, (down, across), table = input_form(network), strides(network), corpus.table
    longest_code = max(map(len, alphabet.codes))
    heights = table["height"].astype(np.int64)
    scaled = (
        np.minimum(heights, form.scaled_height(10**9)) if not form.height else form.scaled_height(0)
    )
    at_least = np.minimum((table["width"] * (scaled / heights) - 1) // across, table["width"])
    # Encoding a text takes time, so it is done only for lines that may have too few steps.
    doubtful = (at_least < 2 * longest_code * table["length"]) | (scaled < down) | table["blank"]
    unwanted, rejected = np.zeros(len(corpus), bool), []
    for index in np.flatnonzero(doubtful).tolist():
        line, width, height = corpus.line(index), int(table["width"][index]), int(heights[index])
        needed = steps_needed(_labels(alphabet, line.visual()))
        available = min(form.scaled_width(width, height) // across, width)
        if available < needed:
            hint = "; is it on its side?" if height > 2 * width else ""
            detail = f"{width} x {height} gives {available} steps, its text needs {needed}{hint}"
            rejected.append(Rejection(line.source, "too narrow for its text", detail))
        elif form.scaled_height(height) < down:
            detail = f"it has {height} rows, the network needs {down}"
            rejected.append(Rejection(line.source, "too low for the network", detail))
        elif table["blank"][index]:
            rejected.append(Rejection(line.source, "blank image"))
        else:
            continue
        unwanted[index] = True
    return replace(corpus.without(unwanted), rejected=corpus.rejected + rejected)


def _labels(alphabet: Alphabet, text: str) -> list[int]:
    return alphabet.encode(text) or [ord(character) for character in text]


def describe_rejections(rejected: Iterable[Rejection], most: int | None = 5) -> str:
    """Says how many lines were left out for each reason, and names up to `most` of them."""
    by_reason = defaultdict(list)
    for rejection in rejected:
        by_reason[rejection.reason].append(rejection)
    rows = []
    for reason, items in by_reason.items():
        rows.append(f"\n  {reason}: {len(items):,}")
        rows += [f"\n    {r.source}" + (f": {r.detail}" if r.detail else "") for r in items[:most]]
        if most and len(items) > most:
            rows.append(f"\n    and {len(items) - most:,} more; `ocrtrain check` names them all")
    return "".join(rows)


def describe_cleaning(changes: Mapping[str, int]) -> str:
    return f"Texts cleaned: {', '.join(f'{what} in {count:,}' for what, count in changes.items())}."


def require_lines(corpus: Corpus) -> None:
    if not len(corpus):
        advice = "Each line image NAME.png needs its text in NAME.gt.txt."
        raise DataError(
            f"{corpus.intake.name}: there is no usable line."
            + (describe_rejections(corpus.rejected) or f" {advice}")
        )


@dataclass(frozen=True)
class Audit:
    """What `check` finds. Characters map to how often they occur."""

    lines: int
    rejected: list[Rejection]
    characters: dict[str, int]
    # How many texts needed each kind of cleaning.
    cleaned: dict[str, int]
    light_on_dark: int
    # Lines whose image occurs earlier too.
    duplicates: list[str]
    # The characters that the model lacks, if a model was given.
    new_characters: dict[str, int] = field(default_factory=dict)
    eval_lines: int = 0
    eval_only_characters: dict[str, int] = field(default_factory=dict)
    # Eval lines that have a twin among the training lines. `check` fills this in.
    leaks: list[str] = field(default_factory=list)

    @property
    def rare_characters(self) -> dict[str, int]:
        return {c: count for c, count in self.characters.items() if count < RARE_BELOW}

    @property
    def invisible_characters(self) -> dict[str, int]:
        invisible = ("Cf", "Cc", "Cn")
        return {c: n for c, n in self.characters.items() if unicodedata.category(c) in invisible}

    def findings(self, everything: bool = False) -> Iterator[str]:
        """Paragraphs for people. Unless `everything` is wanted, long lists are cut."""
        most = 10**9 if everything else 5
        if self.rejected:
            details = describe_rejections(self.rejected, most)
            yield f"{len(self.rejected):,} left out:{details}"
        if self.cleaned:
            yield describe_cleaning(self.cleaned)
        if self.light_on_dark:
            yield f"{self.light_on_dark:,} lines are light on dark, and are inverted for training."
        for names, what in (
            (self.duplicates, "lines repeat the image of an earlier line"),
            (self.leaks, "eval lines are also training lines, which `train` leaves out"),
        ):
            if names:
                yield f"{len(names):,} {what}:" + "".join(f"\n  {name}" for name in names[:most])
        for characters, what, limit in (
            (self.new_characters, "characters are new to the model", max(most, 60)),
            (self.eval_only_characters, "characters occur in the eval lines only", most),
            (self.invisible_characters, "characters are invisible", most),
            (self.rare_characters, f"characters occur fewer than {RARE_BELOW} times", most),
        ):
            if characters:
                yield f"{len(characters):,} {what}:{name_characters(characters, limit)}"


def audit(
    training: Corpus, evaluation: Corpus | None = None, known: Alphabet | None = None
) -> Audit:
    repeated = np.ones(len(training), bool)
    repeated[np.unique(training.table["digest"], return_index=True)[1]] = False
    new = unknown_characters(training, known) if known else set()
    result = Audit(
        lines=len(training),
        rejected=training.rejected,
        characters=dict(sorted(training.characters.items())),
        cleaned=dict(training.changes),
        light_on_dark=int(training.table["light_on_dark"].sum()),
        duplicates=[training.line(index).source for index in np.flatnonzero(repeated).tolist()],
        new_characters={character: training.characters[character] for character in sorted(new)},
    )
    if evaluation is None:
        return result
    unseen = evaluation.characters.keys() - training.characters.keys()
    return replace(
        result,
        rejected=training.rejected + evaluation.rejected,
        eval_lines=len(evaluation),
        eval_only_characters={c: evaluation.characters[c] for c in sorted(unseen)},
    )


def unknown_characters(corpus: Corpus, alphabet: Alphabet) -> set[str]:
    """The characters that must be added before `alphabet` can spell every line."""
    speller = alphabet.speller
    absent = corpus.characters.keys() - speller.ids.keys()
    # A character that the alphabet lacks may still be spelt as part of a longer symbol. Only
    # encoding the texts shows whether it is.
    if absent & set("".join(speller.ids)):
        return set().union(*(speller.missing(line.visual()) for line in corpus))
    return absent
