from collections import Counter

import numpy as np

import ocrtrain
from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.stream import Stream
from ocrtrain.network import surgery
from ocrtrain.text.recoding import extended
from ocrtrain.training.new_characters import look_alikes, repeats
from tests.support import random_model, random_texts, render_texts


def test_look_alikes_are_what_is_most_often_read_in_a_characters_place():
    lines = [("iſt ſo", "ift fo"), ("daſ", "dal"), ("a§b", "a b"), ("café", "caf")]
    assert look_alikes(lines, "ſ§é") == {"ſ": "f"}


def test_a_new_output_starts_as_a_less_likely_copy():
    model = random_model(characters="abc")
    alphabet = extended(model.alphabet, "xy")
    weights = surgery.weights_for(model, alphabet, {"x": "b"})["5"]
    b, x, y = (weights[:, alphabet.encode(character)[0]] for character in "bxy")
    assert np.array_equal(x[1:], b[1:])
    assert np.isclose(x[0], b[0] - 3)
    assert np.allclose(y, model.weights["5"].mean(axis=1))


def test_lines_with_rare_new_characters_are_drawn_more_often(eval_lines, workers):
    texts = ["x"] * 29 + ["xy"] + ["z"] * 100 + ["a"] * 370
    counts = repeats(texts, "xyz")
    assert [counts[n] for n in (0, 29, 30, 499)] == [4, 6, 2, 1]
    many = [chr(0x3B1 + number) for number in range(100)]
    counts = repeats([*texts, *many], ["x", "y", "z", *many])
    assert [counts[n] for n in (0, 29, 30, 499, 500)] == [3, 3, 2, 1, 3]
    corpus, model = load_corpus(eval_lines, workers), random_model(characters="abdehko0123")
    stream = Stream(model.network, model.alphabet, 0, corpus, repeats=np.array([3] + [1] * 23))
    drawn = Counter(example.source for example in stream.examples(range(26)))
    assert (len(drawn), drawn[corpus.line(0).source]) == (24, 3)


def test_a_character_in_a_few_lines_is_learnt_in_a_short_run(learnt, tmp_path):
    def with_it(count, seed):
        return [f"{text[:4]}q{text[5:]}" for text in random_texts("abdehko0123", count, seed)]

    training = render_texts(random_texts("abdehko0123", 150) + with_it(6, 2), tmp_path / "train")
    evaluation = render_texts(with_it(20, 3), tmp_path / "eval")
    options = {"continue_from": learnt.traineddata, "max_iterations": 480, "threads": 2}
    result = ocrtrain.train(training, tmp_path / "m", eval_listfile=evaluation, **options)
    scores = ocrtrain.evaluate(result.model, evaluation).scores
    assert sum("q" in score.reading for score in scores) >= 16
