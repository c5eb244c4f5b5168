"""Invented books: a text, the lines that a printer sets from it, and a poor model's drafts."""

import random

from rapidfuzz.distance import Levenshtein

from ocrtrain.labelling.alignment import Reference, align

LATIN = ("bdfghklmnprstvwz", "aeiou")
HEBREW = ("בגדזחטכלמנסעפצקרשת", "אוי")


def prose(seed, words=400, alphabet=LATIN):
    """Texts of all seeds share one vocabulary, and its frequent words."""
    chance = random.Random(0)
    consonants, vowels = alphabet

    def syllable():
        return chance.choice(consonants) + chance.choice(vowels)

    vocabulary = ["".join(syllable() for _ in range(chance.randint(1, 4))) for _ in range(600)]
    chance.seed(seed)
    chosen = chance.choices(vocabulary, [1 / rank for rank in range(2, 602)], k=words)
    return " ".join(word + chance.choice(["", "", "", "", "", "", ",", "."]) for word in chosen)


def typeset(text, width=45, hyphen="-"):
    """Words are divided after a syllable."""
    lines, line = [], ""
    for word in text.split():
        room = (width - len(line) - 1) // 2 * 2
        if len(line) + len(word) <= width:
            line += word + " "
        elif 2 <= room <= len(word.rstrip(",.")) - 2:
            lines.append(line + word[:room] + hyphen)
            line = word[room:] + " "
        else:
            lines.append(line.strip())
            line = word + " "
    return [*lines, line.strip()]


def misread(lines, rate, seed=0):
    chance = random.Random(seed)
    others = sorted(set("".join(lines)))

    def read(character):
        if chance.random() >= rate:
            return character
        other = chance.choice(others)
        return chance.choice([other, other, other, "", character + other])

    return ["".join(map(read, line)) for line in lines]


def aligned(drafts, text, per_page=20, **options):
    """Lines are named by their number."""
    named = [(str(number), draft) for number, draft in enumerate(drafts)]
    pages = [named[at : at + per_page] for at in range(0, len(named), per_page)]
    return align(pages, Reference([text]), **options)


def labels(drafts, text, **options):
    """The sure label of each draft, or None."""
    labelled = aligned(drafts, text, **options).labelled
    return [labelled.get(str(number)) for number in range(len(drafts))]


def share_and_cer(found, lines):
    pairs = [(label, line) for label, line in zip(found, lines, strict=True) if label]
    edits = sum(Levenshtein.distance(*pair) for pair in pairs)
    return len(pairs) / len(lines), edits / sum(len(line) for _, line in pairs)
