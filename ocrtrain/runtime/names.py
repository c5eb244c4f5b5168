"""Names of files: making them safe on every system, and ordering them as a person would."""

import re

# Leaves room for a number and two suffixes in the 255 bytes that file systems allow.
_MOST_BYTES = 200
_EMPTY_OR_WINDOWS_DEVICE = re.compile(r"|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def safe_stem(text: str, prefix: str) -> str:
    """`prefix` goes before a name that could not stand alone."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", text).strip(". ")
    stem = stem.encode(errors="replace")[:_MOST_BYTES].decode(errors="ignore").replace("?", "_")
    return prefix + stem if _EMPTY_OR_WINDOWS_DEVICE.fullmatch(stem) else stem


def natural_order(name: str) -> tuple[str, str]:
    """A sort key by which page9 comes before page10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
