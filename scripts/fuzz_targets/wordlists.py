"""Word lists."""

from fuzz_targets import Target
from ocrtrain.formats.wordlist import read_words

_SEEDS = [
    b"oak\nelm\n",
    b'Title\nword;count\n"oak";1,5\nelm;2\n',
    b"2\noak/S\nelm\n",
    b" 3 oak\n",
    b"My words\n\n```\n- oak 2\n- elm 1\nTotal 3\n```\n",
]

TARGETS = [Target("wordlist", "words.dic", read_words, lambda _: _SEEDS)]
