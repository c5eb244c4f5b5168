"""From a tree of elements to text. Each format says what part its elements play."""

import enum
from collections.abc import Callable

import regex
from lxml import etree

from ocrtrain.text.writing import HYPHEN, UNSPACED

# Unicode's noncharacters, which no text has, mark places until the text around them is known.
# The line ends here, inside a word.
BREAK_IN_WORD = "\ufdd0"
# The print has something here that the text has not, such as the number of a footnote.
CALL = "\ufdd1"
# White space on either side of this is only the file's layout.
NO_SPACE = "\ufdd2"

_LETTER_WITHOUT_HYPHEN = rf"[\p{{L}}\p{{M}}--{UNSPACED}]"
_REWRITES = [
    (regex.compile(pattern, regex.V1), replacement)
    for pattern, replacement in (
        (r"\s+", lambda space: "\n" if "\n" in space[0] else " "),
        (rf"\s?{NO_SPACE}\s?", ""),
        (rf"\s?{BREAK_IN_WORD}[\s{BREAK_IN_WORD}]*", BREAK_IN_WORD),
        (rf"(?<={HYPHEN}){BREAK_IN_WORD}", "\n"),
        (rf"(?<={_LETTER_WITHOUT_HYPHEN}){BREAK_IN_WORD}(?=\p{{L}})", "\xad\n"),
        (BREAK_IN_WORD, ""),
        # A call at the start of a row follows no word.
        (rf"(?<=^\s?|\n){CALL}[ {CALL}]*", ""),
        (rf" ?{CALL}(?: ?{CALL})*", "[*]"),
    )
]


class ElementRole(enum.Enum):
    INLINE = enum.auto()
    # It has rows of its own, as a paragraph or a verse has.
    BLOCK = enum.auto()
    # It is printed apart from the running text, as a note or a caption is.
    ASIDE = enum.auto()
    # An aside that has a mark in the running text.
    FOOTNOTE = enum.auto()


def running_text(
    root: etree._Element, role_of: Callable[[etree._Element], ElementRole | str]
) -> str:
    """The running text, and then the asides.

    Where `role_of` gives a string, that stands for the element and all that is in it.
    """
    flows: list[list[str]] = [[]]
    # What is still to be added to a flow, with the next at the end. Trees are too deep to recurse.
    pending: list[tuple[etree._Element | str, list[str]]] = [(root, flows[0])]
    while pending:
        item, flow = pending.pop()
        role = item if isinstance(item, str) else role_of(item)
        if isinstance(role, str):
            flow.append(role)
            continue
        if role is ElementRole.FOOTNOTE:
            flow.append(CALL)
        if role in (ElementRole.FOOTNOTE, ElementRole.ASIDE):
            flows.append(flow := [])
        edge = "\n" if role is ElementRole.BLOCK else ""
        pending += [(part, flow) for part in reversed([edge, *_contents(item), edge]) if part != ""]
    return "".join(f"{text}\n" for flow in flows if (text := _finished("".join(flow))))


def drop_text_between_children(element: etree._Element) -> None:
    """For an element in which any text is only the file's layout."""
    element.text = None
    for child in element:
        child.tail = None


def _contents(element: etree._Element) -> list[etree._Element | str]:
    contents = [element.text or ""]
    for child in element:
        contents += [child, child.tail or ""]
    return contents


def _finished(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()
