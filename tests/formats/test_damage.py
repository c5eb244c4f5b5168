"""Whatever is done to a file, reading it succeeds or raises one of our errors, with its name."""

import struct
import zlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrtrain
from ocrtrain.errors import FormatError, MismatchError, OcrtrainError
from ocrtrain.formats.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from ocrtrain.formats.records import Records
from ocrtrain.formats.tesseract.dictionaries import dictionary_for
from ocrtrain.formats.tesseract.traineddata import Traineddata, read_traineddata
from ocrtrain.jobs.info import describe_file
from ocrtrain.text.recoding import alphabet_for
from tests.support import pairs, random_model, refusal, run

OURS = ["a.records", "a.checkpoint"]
TESSERACTS = ["a.traineddata", "a.lstm", "a.lstmf", "a.lstm-recoder", "a.lstm-word-dawg"]


@pytest.fixture(scope="module")
def files(tmp_path_factory, eval_lines):
    folder, model = tmp_path_factory.mktemp("files"), random_model()
    words = dictionary_for(["ab", "cab"], model.alphabet.symbols, {}, "words")
    model = replace(model, components=words)
    ocrtrain.save_model(model, folder / "a.traineddata")
    write_checkpoint(folder / "a.checkpoint", Checkpoint(model))
    run("combine", "-u", folder / "a.traineddata", folder / "a")
    for name in ("a.records", "a.lstmf"):
        ocrtrain.pack(pairs(eval_lines)[0][:2], folder / name)
    # The version is free text, in which no cut can show.
    parts = read_traineddata(folder / "a.traineddata").components
    del parts["version"]
    (folder / "a.traineddata").write_bytes(Traineddata(parts).to_bytes())
    return folder


def written(folder, name, data):
    (path := folder / f"spoilt-{name}").write_bytes(data)
    return path


@pytest.mark.parametrize("name", OURS + TESSERACTS)
@given(data=st.data())
def test_every_cut_is_refused_by_name(files, name, data):
    whole = (files / name).read_bytes()
    length = data.draw(
        st.integers(0, len(whole) - 1) | st.integers(len(whole) - 40, len(whole) - 1)
    )
    with pytest.raises(FormatError, match=f"spoilt-{name}"):
        describe_file(written(files, name, whole[:length]))


def test_a_unicharset_that_has_lost_rows_is_refused(files):
    whole = (files / "a.lstm-unicharset").read_bytes()
    for length in range(whole.rindex(b"\n", 0, -1) + 2):
        with pytest.raises(FormatError, match="spoilt"):
            describe_file(written(files, "a.lstm-unicharset", whole[:length]))


def flipped(path, data):
    whole = bytearray(path.read_bytes())
    place = data.draw(st.integers(-200, 200) | st.integers(0, len(whole) - 1)) % len(whole)
    whole[place] ^= 1 << data.draw(st.integers(0, 7))
    return written(path.parent, path.name, whole)


@pytest.mark.parametrize("name", OURS)
@given(data=st.data())
def test_every_bit_flip_in_our_files_is_noticed(files, name, data):
    with pytest.raises(FormatError, match=f"spoilt-{name}"):
        describe_file(flipped(files / name, data))


@pytest.mark.parametrize("name", TESSERACTS)
@given(data=st.data())
def test_a_bit_flip_in_tesseracts_files_raises_nothing_but_our_errors(files, name, data):
    try:
        assert describe_file(flipped(files / name, data))["kind"]
    except OcrtrainError as error:
        assert f"spoilt-{name}" in str(error)


@pytest.mark.parametrize("name", ["a.traineddata", "a.lstm", "a.checkpoint"])
@pytest.mark.parametrize("length", [0, 500])
def test_an_empty_or_cut_model_fails_every_command_cleanly(files, name, length, lines, tmp_path):
    path = written(tmp_path, name, (files / name).read_bytes()[:length])
    for command in (
        ("info", path),
        ("recognize", "--model", path, lines / "0000001.png"),
        ("eval", "--model", path, "--eval_listfile", lines),
        (
            "train",
            "--continue_from",
            path,
            "--train_listfile",
            lines,
            "--model_output",
            tmp_path / "m",
        ),
    ):
        said = refusal(*command)
        assert str(path) in said
        assert ("cut short" if length else "empty") in said


def test_a_file_of_the_wrong_kind_is_named_for_what_it_is(files, lines):
    with pytest.raises(FormatError, match="expected a checkpoint, found a records file"):
        read_checkpoint(files / "a.records")
    assert "'records'" in refusal("eval", "--model", files / "a.records", "--eval_listfile", lines)
    assert "'traineddata'" in refusal("check", files / "a.traineddata")


def test_a_newer_version_asks_for_an_upgrade(files):
    whole = (files / "a.records").read_bytes()
    header = whole[:20] + struct.pack("<I", 99)
    newer = header + struct.pack("<I", zlib.crc32(header)) + whole[28:]
    with pytest.raises(FormatError, match=r"version 99.*Upgrade"):
        Records(written(files, "a.records", newer))


def test_weights_cannot_exist_without_a_fitting_network_and_alphabet():
    model = random_model()
    with pytest.raises(MismatchError, match="needs weights"):
        replace(model, weights={})
    with pytest.raises(MismatchError, match="5 outputs, but the recoder has 6"):
        replace(model, alphabet=alphabet_for("abcd"))


def test_a_network_with_the_wrong_recoder_is_refused(files, tmp_path):
    ocrtrain.save_model(random_model(characters="abcdef"), other := tmp_path / "b.traineddata")
    parts = read_traineddata(other).components | {"lstm": (files / "a.lstm").read_bytes()}
    other.write_bytes(Traineddata(parts).to_bytes())
    assert "b.traineddata: the network has 5 outputs, but the recoder has 8" in refusal(
        "info", other
    )


def test_an_unusable_lstmf_says_why_and_to_make_it_again(files):
    whole = (files / "a.lstmf").read_bytes()
    for data, cause in (
        (bytes(4), "no lines"),
        (whole[:-30], "cut short"),
        (whole[:5] + whole[5:9][::-1] + whole[9:], "2017"),
    ):
        said = refusal("check", written(files, "a.lstmf", data))
        assert cause in said
        assert "Make it again" in said
