"""Prints made-up words in Adlam letters, built of syllables as in Pular: adlam_words.py SEED COUNT

Like a short real text, 200 of them lack the rarest letters, many capitals and some digits.
"""

import random
import sys
import unicodedata

VOWELS = ["ALIF", "E", "O", "I", "U"]
# Roughly the commonest first. The last six are for loan words.
CONSONANTS = (
    "NUN MIIM LAAM DAALI KAF RA WAW YA TU HA SINNYIIYHE BA GA FA JIIM DHA BHE PE CHI NYA NHA YHE "
    "QAAF VA KHA GBE ZAL KPO SHA"
)
LONG_ALIF, LONG_VOWEL, DOUBLED = "\U0001e944", "\U0001e945", "\U0001e946"
DIGITS = [unicodedata.lookup("ADLAM DIGIT ZERO")]
DIGITS += [chr(ord(DIGITS[0]) + value) for value in range(1, 10)]


def letter(name: str) -> str:
    return unicodedata.lookup(f"ADLAM SMALL LETTER {name}")


def syllable(chance: random.Random, is_first: bool) -> str:
    names = CONSONANTS.split()
    (consonant,) = chance.choices(names, [0.83**rank for rank in range(len(names))])
    vowel = chance.choice(VOWELS)
    doubled = DOUBLED if not is_first and chance.random() < 0.15 else ""
    long = (LONG_ALIF if vowel == "ALIF" else LONG_VOWEL) if chance.random() < 0.2 else ""
    return letter(consonant) + doubled + letter(vowel) + long


def word(chance: random.Random) -> str:
    if chance.random() < 0.02:
        return "".join(chance.choices(DIGITS, k=chance.randint(1, 4)))
    text = "".join(syllable(chance, number == 0) for number in range(chance.randint(1, 4)))
    return text.capitalize() if chance.random() < 0.1 else text


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:])
    chance = random.Random(seed)
    sys.stdout.buffer.write(f"{' '.join(word(chance) for _ in range(count))}\n".encode())
