"""Audits data as a run would, and looks for wrong transcriptions."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ocrtrain.data.audit import Audit, audit, trainable
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.sources import Source
from ocrtrain.data.twins import find_twins
from ocrtrain.network import vgsl
from ocrtrain.recognition.recogniser import runnable_model
from ocrtrain.report import sections
from ocrtrain.report.page import write_page
from ocrtrain.runtime.files import PathLike, require_not_input
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.suspects import Suspect, find_suspects
from ocrtrain.tesseract.installed import find_model
from ocrtrain.text.normalise import CharacterMap
from ocrtrain.text.recoding import alphabet_for

_SUSPECTS_SHOWN = 200


def check(
    source: Source,
    *,
    eval_listfile: Source | None = None,
    model: PathLike | None = None,
    net_spec: str | None = None,
    char_map: PathLike | None = None,
    accept_engine_output: bool = False,
    report: PathLike | None = None,
    threads: int | None = None,
    on_page: Callable[[int, int], None] | None = None,
) -> tuple[Audit, list[Suspect]]:
    model = model and find_model(model)
    loaded = runnable_model(model) if model else None
    character_map, cache = CharacterMap.read(char_map), ImageCache()
    with Workers(threads) as workers:
        load = functools.partial(
            load_corpus,
            workers=workers,
            character_map=character_map,
            cache=cache,
            accept_engine_output=accept_engine_output,
            on_page=on_page,
        )
        corpus = load(source)
        evaluation = load(eval_listfile) if eval_listfile else None
        if report:
            lines = corpus.intake.inputs + (evaluation.intake.inputs if evaluation else [])
            require_not_input(Path(report), [*filter(None, [model, char_map]), *lines])
        alphabet = loaded.alphabet if loaded else alphabet_for(corpus.characters)
        network = (
            loaded.network
            if loaded and not net_spec
            else vgsl.parse(net_spec or vgsl.DEFAULT_SPEC, alphabet.classes)
        )
        corpus = trainable(corpus, network, alphabet)
        findings = audit(corpus, evaluation, alphabet if loaded else None)
        if evaluation:
            leaked = find_twins(corpus, evaluation, workers).in_evaluation
            findings = replace(findings, leaks=[evaluation.line(i).source for i in leaked])
        suspects = find_suspects(loaded, corpus, workers) if loaded else []
    if report:
        figures = [
            sections.line_figure(
                corpus, suspect.line, suspect.reading, f"evidence {suspect.evidence:.1f}"
            )
            for suspect in suspects[:_SUSPECTS_SHOWN]
        ]
        title = f"Likeliest wrong transcriptions ({len(figures)} of {len(suspects):,})"
        options = {"model": model} if model else {}
        write_page(Path(report), corpus.intake.name, [
            sections.section(title, *figures, "" if model else "Give --model to look for some."),
            sections.rejections(findings.rejected),
            sections.provenance(f"check {corpus.intake.name}", options),
        ])  # fmt: skip
    return findings, suspects
