"""Reads a whole book: first each line alone, then again with what all the others say."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

from ocrtrain.arrays import Pixels
from ocrtrain.formats.tesseract.dictionaries import WORDS, list_from_dawg
from ocrtrain.language.book_language import BookLanguage, CountedLine
from ocrtrain.network.model import Model
from ocrtrain.recognition.decoding import Decoder, Reading, reading_of
from ocrtrain.recognition.language_decoder import Influence, LanguageDecoder
from ocrtrain.recognition.mixing import best_of_each
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers

_DICTIONARY_WORDS = 40_000

# What each of the models has made of one line.
AllOutputs = tuple[LineOutputs, ...]


class BookReader:
    def __init__(self, models: Sequence[Model], workers: Workers) -> None:
        """With several `models`, each word is read by the one that is surest of it."""
        self.workers = workers
        self.alphabets = [model.alphabet for model in models]
        self._recognisers = [
            Recogniser(model.as_float(), workers, rounded=True) for model in models
        ]

    def outputs(self, images: Sequence[Callable[[], Pixels]]) -> Iterator[AllOutputs]:
        return zip(*(recogniser.outputs(images) for recogniser in self._recognisers), strict=True)

    def read_alone(self, outputs: AllOutputs) -> Reading:
        """As `tesseract` would, without a dictionary."""
        return self._read(outputs, (recogniser.decoder for recogniser in self._recognisers))

    def with_language(
        self, language: BookLanguage, doubt: float
    ) -> Callable[[int, AllOutputs], Reading]:
        """A function of a line's number in `language`, and of its outputs.

        `doubt` is `doubt_in` the book's lines as they are read alone.
        """
        influence = Influence.at(doubt)
        decoders = [LanguageDecoder(alphabet, language, influence) for alphabet in self.alphabets]
        return functools.partial(self._read_in_book, decoders)

    def can_write(self, text: str) -> bool:
        return any(alphabet.encode(text) is not None for alphabet in self.alphabets)

    def log_likelihood(self, outputs: AllOutputs, visual_text: str) -> float | None:
        """Of this text, by the model that finds it likeliest. None if no model can write it."""
        labels = (alphabet.encode(visual_text) for alphabet in self.alphabets)
        pairs = zip(outputs, labels, strict=True)
        return max(
            (own.log_likelihood(codes) for own, codes in pairs if codes is not None), default=None
        )

    def _read_in_book(
        self, decoders: Sequence[LanguageDecoder], line: int, outputs: AllOutputs
    ) -> Reading:
        return self._read(outputs, (decoder.for_line(line) for decoder in decoders))

    def _read(self, outputs: AllOutputs, decoders: Iterable[Decoder]) -> Reading:
        return best_of_each(list(map(reading_of, outputs, decoders)), self.alphabets)


def counted(reading: Reading) -> CountedLine:
    """A draft, for the language model to count by its confidence."""
    characters = reading.from_the_left()
    text = "".join(character.text for character in characters)
    return CountedLine(text, [c.confidence for c in characters for _ in c.text])


def dictionary_of(models: Sequence[Model]) -> list[str]:
    """An even sample of the words of their dictionaries, which shows how the language is spelt."""
    words = [
        word
        for model in models
        if WORDS in model.components
        for word in list_from_dawg(model.components[WORDS], model.alphabet.symbols, "The model")
        if not word.isupper()
    ]
    return words[:: 1 + len(words) // _DICTIONARY_WORDS]
