"""How much of a text each font can draw."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ocrtrain.rendering.fonts import Font, find_fonts, installed_fonts
from ocrtrain.rendering.language import load_language
from ocrtrain.rendering.texts import text_lines


def font_coverage(
    names: Sequence[str], text: Path | None, lang: str | None
) -> list[dict[str, Any]]:
    """Coverage is the percentage of the text's characters, not counting spaces."""
    counts = Counter[str]()
    for line in text_lines(text) if text else ():
        counts.update(line)
    if lang:
        language = load_language(lang)
        counts.update("".join([*language.prose, *language.words, *language.all_characters()]))
    del counts[" "]

    def describe(font: Font) -> dict[str, Any]:
        missing = sorted(font.lacks(counts), key=lambda character: (-counts[character], character))
        coverage = 100 - 100 * sum(counts[character] for character in missing) / max(
            1, counts.total()
        )
        return {
            "name": font.name,
            "family": font.family,
            "path": str(font.path),
            "coverage": coverage,
            "missing": missing,
        }

    fonts = find_fonts(names) if names else installed_fonts()
    return sorted(map(describe, fonts), key=lambda font: -font["coverage"])
