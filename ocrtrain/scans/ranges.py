"""Page ranges, as a print dialogue takes them: 1-20,25,40-"""

import re

from ocrtrain.errors import UsageError

_PART = re.compile(r"(?P<first>\d{1,9})?(?:(?P<dash>[-–])(?P<last>\d{1,9})?)?")


def parse_page_range(text: str, count: int) -> list[int]:
    """The chosen pages out of `count`, from 0, in the book's order and each once."""
    chosen: set[int] = set()
    joined = "".join(part.strip() for part in re.split(r"([-–])", text))
    for part in re.findall(r"[^,;\s]+", joined) or [""]:
        match = _PART.fullmatch(part)
        if not match or not (match["first"] or match["last"]):
            raise UsageError(f"--page_range: {text!r} is no range. Write it as in 1-20,25,40-")
        first = int(match["first"] or 1)
        last = int(match["last"] or count) if match["dash"] else first
        if not (1 <= first <= count and 1 <= last <= count):
            raise UsageError(f"--page_range: {part} is outside the pages, which are 1 to {count}.")
        if first > last:
            raise UsageError(f"--page_range: {part} runs backwards. Write {last}-{first}.")
        chosen.update(range(first - 1, last))
    return sorted(chosen)
