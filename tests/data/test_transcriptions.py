import unicodedata

import pytest

import ocrtrain
from tests.support import (
    SMALL_SPEC,
    pairs,
    random_texts,
    render_texts,
    run,
    run_json,
    tesseract_reads,
    train_briefly,
)


def check_with(lines, data, *flags):
    (lines / "0000001.gt.txt").write_bytes(data)
    return run_json("check", lines / "0000001.png", lines / "0000002.png", *flags)


@pytest.mark.parametrize(
    ("data", "counted"),
    [
        (unicodedata.normalize("NFD", "é ab").encode(), "composed to NFC"),
        (" é\tab \n".encode(), "white space folded or trimmed"),
        ("é\xa0ab".encode(), "white space folded or trimmed"),
        ("\u200fé a\ufeffb\u200e".encode(), "invisible characters dropped"),
        ("é ab\r\n".encode("utf-8-sig"), None),
        ("é ab\r\n".encode("utf-16"), None),
    ],
)
def test_an_ordinary_file_gives_the_text_of_a_clean_one(data, counted, lines):
    clean, found = check_with(lines, "é ab".encode()), check_with(lines, data)
    assert found["characters"] == clean["characters"]
    assert found["cleaned"] == ({counted: 1} if counted else {})


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ("abé".encode("latin-1"), "byte 0xE9 at offset 2"),
        (b" \n", "empty text"),
        (b"ab\ncd\n", "several lines of text"),
        (b"a" * 2001, "the limit is 2,000"),
    ],
)
def test_an_unusable_text_is_rejected_by_name(data, reason, lines):
    (rejection,) = check_with(lines, data)["rejected"]
    assert "0000001" in rejection["source"]
    assert reason in rejection["reason"]


def test_joiners_stay_where_the_script_needs_them_and_are_named(lines):
    assert check_with(lines, "می\u200cخو".encode())["invisible_characters"] == {"\u200c": 1}
    assert "U+200C ZERO WIDTH NON-JOINER" in run("check", lines).stdout


def test_a_model_with_decomposed_symbols_scores_composed_text(learnt, lines):
    alphabet = learnt.model.alphabet
    symbols = tuple(
        symbol.replace("e", "e\u0301") if len(symbol) == 1 else symbol
        for symbol in alphabet.symbols
    )
    model = ocrtrain.Model(
        learnt.model.network,
        learnt.model.weights,
        type(alphabet)(symbols, alphabet.codes, alphabet.null),
    )
    before = ocrtrain.evaluate(learnt.model, lines)
    for file in lines.glob("*.gt.txt"):
        file.write_text(file.read_text().replace("e", "é"), "utf-8")
    after = ocrtrain.evaluate(model, lines)
    assert (after.cer, after.bcer) == (before.cer, before.bcer)


def test_a_new_character_is_an_error_in_eval_and_added_in_training(learnt, lines, tmp_path):
    before = run_json("eval", "--model", learnt.traineddata, "--eval_listfile", lines)
    (file := lines / "0000001.gt.txt").write_text("ſ" + file.read_text()[1:], "utf-8")
    after = run_json("eval", "--model", learnt.traineddata, "--eval_listfile", lines)
    assert (after["lines"], after["skipped"]) == (24, 0)
    assert after["cer"] > before["cer"]
    said = train_briefly(lines, tmp_path / "m", "--continue_from", learnt.traineddata).stderr
    assert "added to the alphabet:\n  ſ U+017F LATIN SMALL LETTER LONG S" in said
    assert "ſ" in run_json("info", tmp_path / "m.traineddata")["symbols"]


def test_text_that_tesseracts_validator_dislikes_and_private_use_are_trained_on(lines, tmp_path):
    (lines / "0000001.gt.txt").write_text("\u0905\u0952 \ue42c", "utf-8")
    assert "left out" not in train_briefly(lines, tmp_path / "m", "--no_holdout").stderr
    assert set("\u0905\u0952\ue42c") <= set(run_json("info", tmp_path / "m.traineddata")["symbols"])


def test_a_character_map_applies_on_intake(lines, tmp_path):
    (tmp_path / "map").write_text("aU+0364 ä\nſ s\n", "utf-8")
    found = check_with(lines, "a\u0364ſ".encode(), "--char_map", tmp_path / "map")
    assert found["characters"] == check_with(lines, "äs".encode())["characters"]


def test_characters_found_only_in_eval_are_named(lines, training_lines):
    (lines / "0000001.gt.txt").write_text("Ä", "utf-8")
    assert run_json("check", training_lines, "--eval_listfile", lines)["eval_only_characters"] == {
        "Ä": 1
    }


def test_right_to_left_text_needs_no_flag_and_comes_back_logical(tmp_path):
    def texts(count, seed):
        words = (random_texts(c, 2 * count, seed, 1) for c in ("אבלמש", "123", "abk"))
        hebrew, digits, latin = map(iter, words)
        return [
            f"{next(hebrew)}אל ({next(latin if n % 2 else digits)}) {next(hebrew)}שם"
            for n in range(count)
        ]

    training, evaluation = (render_texts(texts(n, n), tmp_path / str(n)) for n in (300, 20))
    train_briefly(training, tmp_path / "m", "--net_spec", SMALL_SPEC, "--max_iterations", 3000)
    (images, truths), model = pairs(evaluation), tmp_path / "m.traineddata"
    ours = run("recognize", "--model", model, *images).stdout.splitlines()
    for readings in (ours, tesseract_reads(model, images)):
        assert sum(map(str.__eq__, readings, truths)) >= 18, list(
            zip(readings, truths, strict=True)
        )
