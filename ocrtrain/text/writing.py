"""Facts about how scripts are written."""

import regex

# Each may end a line inside a word. Transcribers write ¬ for a hyphen that is there only for that.
HYPHENS = "-‐‑⸗⹀¬֊־゠"
# The same as a character class of the regex module, with the soft hyphen of e-texts.
HYPHEN = f"[{regex.escape(HYPHENS)}\xad]"
DASHES = "‒–—―−"
SINGLE_QUOTES = "'’‘‚‛ʼ`´‹›"
DOUBLE_QUOTES = '"“”„‟«»'
# Scripts that put no spaces between words, as a character class of the regex module's version 1.
UNSPACED = (
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\p{Tibetan}\uff01-\uff65--\xb7\p{Inherited}]"
)

_UNSPACED = regex.compile(UNSPACED, regex.V1)


def is_unspaced(text: str) -> bool:
    """Whether most of it is in a script that puts no spaces between words."""
    return 2 * len(_UNSPACED.findall(text)) > len(text.replace(" ", ""))
