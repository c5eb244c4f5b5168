"""The forms in which a line's characters go into a file."""

import re

_ROW_AND_PAGE_BREAKS = re.compile("[\t-\r\x1c-\x1f\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")
# Python keeps the undecodable bytes of a file's name as surrogates.
_NO_CHARACTERS = re.compile("[\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """`text` without what would end a row or a page, or what XML cannot hold.

    Tabs and breaks become spaces. The other control characters leave no ink, and are left out.
    """
    text = _CONTROLS.sub("", _ROW_AND_PAGE_BREAKS.sub(" ", text))
    return _NO_CHARACTERS.sub("\ufffd", text)
