"""How large a page may be."""

from ocrtrain.images.loading import MAX_PAGE_PIXELS

# Tesseract keeps coordinates in 16 bits.
MAX_PAGE_SIDE = 32_767


def beyond_limits(width: float, height: float) -> str | None:
    """Says which limit a page of this size is over, if any."""
    size = f"{width:.0f} x {height:.0f}"
    if not width * height <= MAX_PAGE_PIXELS:  # A damaged PDF can give NaN.
        return f"{size} is over the limit of {MAX_PAGE_PIXELS:,} pixels"
    if max(width, height) > MAX_PAGE_SIDE:
        return f"{size} is over Tesseract's limit of {MAX_PAGE_SIDE:,} pixels on a side"
    return None
