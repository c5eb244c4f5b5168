"""Training texts, character maps and the table of radicals."""

from pathlib import Path

from fuzz_targets import Target
from ocrtrain.formats.tesseract import recoder
from ocrtrain.rendering.texts import text_lines
from ocrtrain.text import normalise, order


def use_text(path: Path) -> None:
    for line in text_lines(path):
        order.to_logical(order.to_visual(line))
    normalise.CharacterMap.read(path)
    recoder.read_radical_table(path.parent)


def text_seeds(_: Path) -> list[bytes]:
    return [
        b"20013 1 2\n",
        "U+017F s\nא (b) 1.2\u200d\n".encode(),
        "a b".encode("utf-16"),
        b'from;to\n"a";b\n',
        b"Map of old types\nvnd und\n",
        "Mühle, Säcke\nschön\n".encode("cp1252"),
    ]


TARGETS = [Target("text", "radical-stroke.txt", use_text, text_seeds)]
