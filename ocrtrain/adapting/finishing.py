"""Gives a model what `tesseract` needs for whole pages: the book's words, and settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import regex

from ocrtrain.adapting.alignment import Reference
from ocrtrain.adapting.book import BookLine
from ocrtrain.formats.tesseract.config import with_settings, with_trained_config
from ocrtrain.formats.tesseract.dictionaries import dictionary_for
from ocrtrain.network.model import Model

# Not one that a line's end breaks, nor the first of a line, which may be the rest of such a word.
_WHOLE_WORD = regex.compile(r"(?<=[^\p{L}\p{M}])[\p{L}\p{M}]{2,}+(?![-‐⸗¬]$)")


def finished(
    model: Model,
    book: Sequence[BookLine],
    reference: Reference | None,
    settings: Mapping[str, str],
) -> Model:
    words = {word for line in book for word in _WHOLE_WORD.findall(line.truth or "")}
    words.update(reference.words() if reference else ())
    components, speller = dict(model.components), model.alphabet.speller
    # Most of a long text's characters may lie outside the scanned pages, and are no cause to warn.
    if spelt := [word for word in words if speller.spell(word)]:
        components |= dictionary_for(spelt, model.alphabet.symbols, components, "The book")
    if settings:
        components["config"] = with_settings(components.get("config", b""), settings)
    return with_trained_config(replace(model, components=components))
