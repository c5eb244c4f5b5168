"""Removes the hidden text of an earlier OCR from a page, and from the forms that it draws."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Dictionary, Name, Object, Pdf, Stream

from ocrtrain.publishing.pdf.objects import compressed_stream
from ocrtrain.scans.pdf_survey import HiddenText

_SHOWING = {"Tj", "TJ", "'", '"'}
_POSITIONING = {"BT", "Td", "TD", "Tm", "T*", "'", '"'}
_TEXT_STATE = {"Tc", "Tw", "Tz", "TL", "Tf", "Ts"}
_FILLED_MODE, _INVISIBLE_MODE, _FIRST_CLIPPING_MODE = 0, 3, 4
# PDFium looks no deeper, so nothing is known of what shows there.
_DEEPEST_FORM = 14


class _Paint(NamedTuple):
    """The part of the graphics state that says whether text leaves a mark."""

    mode: object = _FILLED_MODE
    opacity: object = 1


class _Drawing(NamedTuple):
    """An image, or an operator that shows text."""

    content: "_Content"
    place: int
    # None for an image.
    paint: _Paint | None


class _Content:
    """The operators of a page or a form, and the places of those that show text."""

    def __init__(self, owner: Object) -> None:
        self.owner = owner
        with warnings.catch_warnings(action="error", category=UserWarning):
            self.instructions: list[Any] = pikepdf.parse_content_stream(owner)
        self.operators = [str(instruction.operator) for instruction in self.instructions]
        self.hidden: set[int] = set()
        self.shown: set[int] = set()


def remove_hidden_text(document: Pdf, page: pikepdf.Page, hidden_text: HiddenText) -> None:
    """If any of its contents is damaged, this raises an error and changes nothing."""
    document.get_warnings()  # That clears them.
    contents = {page.obj.objgen: (top := _Content(page.obj))}
    drawings = list(_drawings(top, page.resources, _Paint(), contents, ()))
    # qpdf passes over what it cannot parse, which would be lost if the rest were written back.
    if faults := document.get_warnings():
        raise pikepdf.PdfError(faults[0])
    last_image = max((n for n, each in enumerate(drawings) if not each.paint), default=0)
    for number, (content, place, paint) in enumerate(drawings):
        if paint:
            is_hidden = _is_hidden(paint, hidden_text, is_before_image=number < last_image)
            (content.hidden if is_hidden else content.shown).add(place)
    is_any_shown = any(content.shown for content in contents.values())
    for content in contents.values():
        # A form that is drawn twice may show only once.
        if content.hidden - content.shown:
            kept = _kept_instructions(content, needs_text_state=is_any_shown)
            stream = compressed_stream(document, pikepdf.unparse_content_stream(kept))
            if content is top:
                page.obj.Contents = stream
            else:
                content.owner.write(stream.read_raw_bytes(), filter=Name.FlateDecode)


def _drawings(
    content: _Content,
    resources: Object,
    paint: _Paint,
    contents: dict[tuple[int, int], _Content],
    callers: tuple[_Content, ...],
) -> Iterator[_Drawing]:
    """In the order in which they are painted. The forms that are met are added to `contents`."""
    saved = []
    for place, operator in enumerate(content.operators):
        if operator in _SHOWING:
            yield _Drawing(content, place, paint)
        elif operator == "INLINE IMAGE":
            yield _Drawing(content, place, None)
        elif operator == "q":
            saved.append(paint)
        elif operator == "Q" and saved:
            paint = saved.pop()
        elif operator in ("Tr", "gs", "Do") and (operands := content.instructions[place].operands):
            if operator == "Tr":
                paint = paint._replace(mode=operands[0])
            elif operator == "gs":
                state = _resource(resources, "/ExtGState", operands[0])
                paint = paint._replace(opacity=state.get("/ca", paint.opacity))
            elif (drawn := _resource(resources, "/XObject", operands[0])).get(
                "/Subtype"
            ) == "/Image":
                yield _Drawing(content, place, None)
            elif isinstance(drawn, Stream) and len(callers) < _DEEPEST_FORM:
                if drawn.objgen not in contents:
                    contents[drawn.objgen] = _Content(drawn)
                if (form := contents[drawn.objgen]) not in (content, *callers):
                    own = drawn.get("/Resources", resources)
                    yield from _drawings(form, own, paint, contents, (*callers, content))


def _resource(resources: Object, kind: str, name: object) -> Object:
    """An empty dictionary stands for one that is missing or malformed."""
    group = resources.get(kind) if isinstance(resources, Dictionary) else None
    found = group.get(name) if isinstance(group, Dictionary) and isinstance(name, Name) else None
    return found if isinstance(found, Dictionary | Stream) else Dictionary()


def _is_hidden(paint: _Paint, hidden_text: HiddenText, *, is_before_image: bool) -> bool:
    # Text that clips what is drawn later shows, even if it is not painted itself.
    if paint.mode not in range(_FIRST_CLIPPING_MODE):
        return False
    return (
        hidden_text is HiddenText.ALL
        or (hidden_text is HiddenText.UNDER_IMAGES and is_before_image)
        or paint.mode == _INVISIBLE_MODE
        or (paint.mode == _FILLED_MODE and paint.opacity == 0)
    )


def _kept_instructions(content: _Content, *, needs_text_state: bool) -> list[Any]:
    """All that does not show text, and all that the text which shows depends on."""
    if not needs_text_state:
        dropped = (_SHOWING | _POSITIONING | _TEXT_STATE) - {"BT"}
        pairs = zip(content.instructions, content.operators, strict=True)
        return [instruction for instruction, operator in pairs if operator not in dropped]
    kept: list[Any] = []
    # Whether the next text shows, and begins where the text before it ends.
    shown_text_follows = False
    for place in reversed(range(len(content.operators))):
        instruction, operator = content.instructions[place], content.operators[place]
        if operator not in _SHOWING:
            kept.append(instruction)
        elif place in content.shown or shown_text_follows:
            kept.append(instruction)
            shown_text_follows = True
        elif operator in _POSITIONING:
            # These two move to the next line before they show their last operand.
            kept.append(([*list(instruction.operands)[:-1], b""], instruction.operator))
        shown_text_follows &= operator not in _POSITIONING
    return kept[::-1]
