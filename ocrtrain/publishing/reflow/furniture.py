"""Finds what belongs to a page and not to the text: running heads, page numbers, signatures and
catchwords. It is better to keep one of them than to lose a line of the text, so a row goes only
if its form and place, or the pages near it, show what it is.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import regex
from rapidfuzz import fuzz

from ocrtrain.publishing.characters import search_form
from ocrtrain.publishing.reflow.rows import PrintedRow, columns_of, usual_height, usual_pitch

# Rows that stand side by side.
Band = list[PrintedRow]

# So many pages before and after a page are compared with it.
_REACH = 4
# So many bands at the head and at the foot of a page are looked at.
_HEAD_BANDS, _FOOT_BANDS = 2, 3
# On the scale of `fuzz.ratio`, to 100. Misread letters must not hide a repetition.
_SAME_PAGE, _SAME_HEAD, _SAME_CATCHWORD = 90, 80, 65

_ROMAN = r"(?=[ivxlcdm])m{0,3}(?:cm|cd|d?c{0,4})(?:xc|xl|l?x{0,4})(?:ix|iv|v?i{0,4}j?)"
_LABEL = r"(?i:(?:p|pag|page|pg|s|seite|f|fo|fol|folio|fueillet|feuillet)\b\W*)?"
_PAGE_NUMBER = regex.compile(rf"\W*{_LABEL}(?:\d{{1,4}}|{_ROMAN})\W*")
# These may as well be a chapter's number, or the year on a title page.
_DOUBTFUL_NUMBER = regex.compile(rf"\W*(?:1[4-9]\d\d|20\d\d|{_ROMAN.upper()})\W*")
_NUMBER_AT_AN_END = regex.compile(r"^[^\w§]*(\d{1,4})\b|\b(\d{1,4})\W*$")
_NUMBERED_HEADING = regex.compile(rf"(?i)\W*(?:(?:cha?p|[ck]ap)\w*\W+\d+|(?:\w+\W+)?{_ROMAN})\W*")
# A gathering's letter or sign, then perhaps the leaf's number: "B", "Aa iij", "c.2.", ")( 3".
_SIGNATURE = regex.compile(
    r"(?i)[.\s]*(?:(\p{L})\1{0,2}|[*†¶§):(]{1,5})(?:[.\s]*(?:[ivx]{0,4}[ivxj]|\d))?(?![\w'’])[.\s]*"
)
_VOLUME = regex.compile(rf"(?i)(?:tome?|vol|band|bd|theil|part)\W+(?:\d{{1,2}}|{_ROMAN})\W*")
_NOT_LETTERS = regex.compile(r"\P{L}+")


def without_furniture(pages: Sequence[list[PrintedRow]]) -> list[list[PrintedRow]]:
    bands = [_bands(rows) for rows in pages]
    # A speaker's name or a refrain may happen to stand at the edge of several pages.
    inner = Counter(_letters(band) for page in bands for band in page[_HEAD_BANDS:-_FOOT_BANDS])
    kept = []
    for number, rows in enumerate(pages):
        heads = set(_head(bands[number], _nearby(bands, number), inner))
        kept.append([row for row in rows if row not in heads])
    following = [*kept[1:], []]
    has_catchwords = 4 * sum(map(_ends_in_catchword, kept, following)) >= len(pages)
    for number, rows in enumerate(kept):
        nearby = _nearby(bands, number)
        feet = set(_foot(rows, following[number], nearby, inner, has_catchwords=has_catchwords))
        kept[number] = [row for row in rows if row not in feet]
    return kept


def _bands(rows: list[PrintedRow]) -> list[Band]:
    """From the top of the page down, and each in reading direction."""
    bands: list[Band] = []
    height = usual_height(rows) if rows else 0
    for row in sorted(rows, key=lambda row: row.depth):
        if not bands or row.depth - bands[-1][0].depth > 0.5 * height:
            bands.append([])
        bands[-1].append(row)
    return [sorted(band, key=lambda row: row.start) for band in bands]


def _nearby(bands: Sequence[list[Band]], number: int) -> list[list[Band]]:
    """Without pages that were scanned twice, on which everything is repeated."""
    near = [*bands[max(0, number - _REACH) : number], *bands[number + 1 : number + 1 + _REACH]]
    own = _opening(bands[number])
    return [page for page in near if page and fuzz.ratio(own, _opening(page)) < _SAME_PAGE]


def _opening(page: list[Band]) -> str:
    return "".join(row.text for band in page[:8] for row in band)


def _letters(rows: Sequence[PrintedRow]) -> str:
    return _folded("".join(row.text for row in rows if not _PAGE_NUMBER.fullmatch(row.text)))


def _folded(text: str) -> str:
    return _NOT_LETTERS.sub("", search_form(text)).casefold()


def _head(page: list[Band], nearby: list[list[Band]], inner: Counter[str]) -> Iterator[PrintedRow]:
    others = [band for other in nearby for band in other[:_HEAD_BANDS]]
    rows = [row for band in page for row in band]
    for band in page[:_HEAD_BANDS]:
        numbers = [row for row in band if _is_page_number(row, others)]
        words = [row for row in band if row not in numbers]
        yield from numbers
        if not words:
            continue
        is_numbered = _has_number_in_sequence(band, others) or bool(numbers)
        if _is_repeated(words, others, inner) or (is_numbered and _stands_apart(words, rows)):
            yield from words
        else:
            return
        # Only a page number is looked for under a running head.
        others = [other for other in others if not _letters(other)]


def _is_page_number(row: PrintedRow, others: list[Band]) -> bool:
    if not _DOUBTFUL_NUMBER.fullmatch(row.text):
        return bool(_PAGE_NUMBER.fullmatch(row.text))
    like_it = (
        other
        for band in others
        for other in band
        if _DOUBTFUL_NUMBER.fullmatch(other.text) and abs(other.depth - row.depth) < 3 * row.height
    )
    return len(list(like_it)) >= 2


def _numbers(band: Band) -> list[int]:
    rows = (row for row in band if not _NUMBERED_HEADING.fullmatch(row.text))
    return [
        int(first or last) for row in rows for first, last in _NUMBER_AT_AN_END.findall(row.text)
    ]


def _has_number_in_sequence(band: Band, others: list[Band]) -> bool:
    """Whether a number in it differs from one on another page by the pages between them."""
    own = {number - band[0].page for number in _numbers(band)}
    return any(number - other[0].page in own for other in others for number in _numbers(other))


def _stands_apart(words: Band, rows: list[PrintedRow]) -> bool:
    """Whether it is set unlike the text: with space below it, in capitals, or in the middle."""
    below = [row for row in rows if row.depth > words[0].depth + words[0].height / 2]
    if not below:
        return False
    first = min(below, key=lambda row: row.depth)
    pitch = usual_pitch(max(columns_of(below), key=len))
    margin = sorted(row.start for row in below)[len(below) // 4]
    return (
        first.depth - words[0].depth > 1.3 * pitch
        or all(row.text.isupper() for row in words)
        or words[0].start > margin + 3 * first.height
    )


def _is_repeated(words: Band, others: list[Band], inner: Counter[str]) -> bool:
    """A chapter's title often repeats as its running head, but that is higher and smaller."""
    letters, row = _letters(words), max(words, key=lambda row: row.width)
    if not letters or inner[letters] > 1:
        return False
    is_heading = len(words) == 1 and _NUMBERED_HEADING.fullmatch(row.text)
    for other in others:
        twin = max(other, key=lambda row: row.width)
        if is_heading:
            is_same = twin.text == row.text
        else:
            is_same = fuzz.ratio(letters, _letters(other)) >= _SAME_HEAD
        is_title = row.depth - twin.depth > 4 * twin.height or row.width > 1.3 * twin.width
        if is_same and not (is_title and len(row.text) <= len(twin.text)):
            return True
    return False


def _foot(
    rows: list[PrintedRow],
    following: list[PrintedRow],
    nearby: list[list[Band]],
    inner: Counter[str],
    *,
    has_catchwords: bool,
) -> Iterator[PrintedRow]:
    page = _bands(rows)
    others = [band for other in nearby for band in other[-_FOOT_BANDS:]]
    for band in page[: -_FOOT_BANDS - 1 : -1]:
        above = [row for row in rows if row.depth < band[0].depth - band[0].height / 2]
        if _is_footer(band, above, others, inner):
            yield from band
            continue
        found = [
            row
            for row in band
            if _is_page_number(row, others)
            or _is_direction_line(row, above, following, has_catchwords=has_catchwords)
        ]
        yield from found
        if len(found) < len(band):
            return


def _is_footer(
    band: Band, above: list[PrintedRow], others: list[Band], inner: Counter[str]
) -> bool:
    """Such as a library's name. Footnotes differ in their numbers, so those must match too."""
    if not above or not _letters(band):
        return False
    gap = band[0].depth - max(row.depth for row in above)
    if gap < 1.5 * usual_pitch(max(columns_of(above), key=len)):
        return False
    twins = [other for other in others if _is_repeated(band, [other], inner)]
    text = [row.text for row in band]
    return _has_number_in_sequence(band, twins) or any(
        text == [row.text for row in twin] for twin in twins
    )


def _is_direction_line(
    row: PrintedRow, above: list[PrintedRow], following: list[PrintedRow], *, has_catchwords: bool
) -> bool:
    """Printers call so the line below the text, which has the signature and the catchword."""
    over_it = [other for other in above[-30:] if other.start < row.end and row.start < other.end]
    if not above:
        return False
    column = over_it if len(over_it) > 2 else above
    start, end = min(each.start for each in column), max(each.end for each in column)
    if _VOLUME.fullmatch(row.text):
        return True
    if row.start < start + 2 * row.height:
        return False
    signature = _SIGNATURE.match(row.text)
    if signature and signature.end() == len(row.text):
        return True
    if row.end < end - (end - start) / 4:
        return False
    rests = [row.text[signature.end() :]] if signature else []
    if row.start > (start + end) / 2:
        rests.append(row.text)
    if any(_begins(following, rest) for rest in rests):
        return True
    # The next page may be missing, or begin with a picture.
    return has_catchwords and any(len(rest.split()) == 1 for rest in rests)


def _begins(following: list[PrintedRow], catchword: str) -> bool:
    """A note or a running head may come before the word on the next page."""
    letters = _folded(catchword)
    starts = (_folded(row.text)[: len(letters)] for row in following[:3])
    return bool(letters) and any(fuzz.ratio(letters, start) >= _SAME_CATCHWORD for start in starts)


def _ends_in_catchword(rows: list[PrintedRow], following: list[PrintedRow]) -> bool:
    page = _bands(rows)
    if len(page) < 2:
        return False
    last, above = page[-1][-1], list(itertools.chain(*page[:-1]))
    is_signature = _SIGNATURE.fullmatch(last.text)
    return not is_signature and _is_direction_line(last, above, following, has_catchwords=False)
