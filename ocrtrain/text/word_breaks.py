"""How print breaks words at the ends of lines. The values are for patterns of `regex`, with V1."""

# Each may end a line inside a word. Transcribers write ¬ for a hyphen that is there only for that.
HYPHEN = r"[\-‐‑⸗⹀¬֊\xad]"
# A character of a script that puts no spaces between words, and so needs no hyphen to break one.
UNSPACED_CHARACTER = (
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\p{Tibetan}\uff01-\uff65--\xb7\p{Inherited}]"
)
