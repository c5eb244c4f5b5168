"""Gives a model what `tesseract` needs for whole pages: the book's words, and settings."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import regex

from ocrtrain.book.reading import ReadBook
from ocrtrain.formats.tesseract.config import with_settings, with_trained_config
from ocrtrain.formats.tesseract.dictionaries import dictionary_for
from ocrtrain.labelling.alignment import Alignment, Reference
from ocrtrain.network import surgery
from ocrtrain.network.model import Model
from ocrtrain.text.normalise import CharacterMap

# The first word of a line may be the rest of a broken word, and its last may be the start of one.
# Neither is taken.
_WHOLE_WORD = regex.compile(r"(?<=[^\p{L}\p{M}])[\p{L}\p{M}]{2,}+(?![-‐⸗¬]$)")


def book_words(
    book: ReadBook, alignment: Alignment | None, reference: Reference | None
) -> set[str]:
    """Those of the true lines, and those of an e-text that is spelt as the print is."""
    texts = [read.line.truth or "" for read in book.lines if read.line.is_typed or not alignment]
    texts += alignment.labelled.values() if alignment else ()
    words = {word for text in texts for word in _WHOLE_WORD.findall(text)}
    return words.union(
        reference.words() if reference and alignment and alignment.is_faithful else ()
    )


def finished(
    model: Model,
    words: Iterable[str],
    settings: Mapping[str, str],
    character_map: CharacterMap | None,
) -> Model:
    if character_map:
        words = [character_map.apply(word, Counter()) for word in words]
        replaced = [
            c
            for c in model.alphabet.readable.values()
            if character_map.apply_to_reading(c) != c and c != " "
        ]
        model = surgery.without_outputs(model, replaced)
    components, speller = dict(model.components), model.alphabet.speller
    # Most of a long text's characters may lie outside the scanned pages, and are no cause to warn.
    if spelt := [word for word in words if speller.spell(word)]:
        components |= dictionary_for(spelt, model.alphabet.symbols, components, "The book")
    if settings:
        components["config"] = with_settings(components.get("config", b""), settings)
    return with_trained_config(replace(model, components=components))
