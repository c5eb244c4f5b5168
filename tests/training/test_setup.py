"""Options, the hold-out, the memory estimate, and what a run says of its inputs."""

import json
from dataclasses import replace

import numpy as np
import pytest

import ocrtrain
from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.holdout import hold_out
from ocrtrain.formats.checkpoint import read_checkpoint, write_checkpoint
from ocrtrain.network import vgsl
from ocrtrain.training.setup import memory
from ocrtrain.training.setup.options import TrainOptions
from tests.support import (
    SANS,
    SMALL_SPEC,
    TINY_SPEC,
    random_model,
    random_texts,
    render_texts,
    run,
    train_briefly,
)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"max_iteration": 8}, "no option 'max_iteration'. The nearest is 'max_iterations'"),
        ({"max_image_MB": 8}, "The nearest is 'max_image_mb'"),
        ({"learning_rate": "0.1"}, "'learning_rate' must be a number, not '0.1'"),
        ({"batch_size": 2.5}, "'batch_size' must be a whole number"),
        ({"augment": "false"}, "'augment' must be True or False"),
        ({"continue_from": 3}, "'continue_from' must be a path"),
        ({"eval_listfile": [3]}, "'eval_listfile' must be a path, or a list"),
    ],
)
def test_the_api_names_a_wrong_option(options, said, tmp_path):
    with pytest.raises(TypeError, match=said) as caught:
        ocrtrain.train("lines", tmp_path / "m", **options)
    assert isinstance(caught.value, ocrtrain.UsageError)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("render", ["out"]),
        ("adapt", ["a.pdf", "eng", "out"]),
        ("draft", ["a.pdf", "eng", "out"]),
        ("evaluate", ["eng", "lines"]),
        ("evaluate_pages", ["eng", "pages"]),
        ("recognize", ["eng", []]),
        ("pack", ["lines", "out"]),
    ],
)
def test_so_do_its_other_functions(name, arguments):
    with pytest.raises(ocrtrain.OptionError, match="The nearest is 'threads'"):
        getattr(ocrtrain, name)(*arguments, thread=1)
    with pytest.raises(ocrtrain.OptionError, match="'threads' must be a whole number"):
        getattr(ocrtrain, name)(*arguments, threads="2")


@pytest.mark.parametrize(
    ("name", "inside", "outside"), [("momentum", 0.99, 1), ("batch_size", 1, 0)]
)
def test_a_range_holds_at_both_ends(name, inside, outside):
    assert getattr(TrainOptions.of(text="a", **{name: inside}), name) == inside
    with pytest.raises(ocrtrain.UsageError, match=f"--{name} must be at least"):
        TrainOptions.of(text="a", **{name: outside})


def test_numbers_may_be_numpys_or_floats_without_a_fraction():
    options = TrainOptions.of(text="a", max_iterations=1e4, seed=np.int64(3), augment=np.False_)
    assert (
        json.dumps([options.max_iterations, options.seed, options.augment]) == "[10000, 3, false]"
    )


def corpus_of_pages(sizes, workers, short_page=None):
    texts = random_texts("abcdef", sum(sizes))
    image = np.full((12, 60), 255, np.uint8)
    image[3:9, 5:55:4] = 0
    lines = [ocrtrain.Line(image, text, text) for text in texts]
    corpus = load_corpus(lines, workers)
    corpus.table["page_hash"] = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    corpus.table["length"][corpus.table["page_hash"] == short_page] = 2
    return corpus


def pages_of(corpus):
    return set(corpus.table["page_hash"].tolist())


def test_a_title_page_alone_is_not_enough_to_hold_out(workers):
    corpus = corpus_of_pages([1, 30, 30, 30], workers)
    training, evaluation, pages_are_whole = hold_out(corpus)
    assert (len(training), len(evaluation), pages_are_whole) == (76, 15, False)
    assert len(hold_out(corpus, rule=1).evaluation) == 1


def test_nor_is_a_page_of_very_short_lines(workers):
    corpus = corpus_of_pages([20] * 10, workers, short_page=1)
    assert pages_of(hold_out(corpus).evaluation) == {1, 2}


@pytest.mark.parametrize(("sizes", "held"), [([25] * 40, 50), ([30] * 400, 480), ([4] * 6, 4)])
def test_whole_pages_are_held_out(sizes, held, workers):
    training, evaluation, pages_are_whole = hold_out(corpus_of_pages(sizes, workers))
    assert (len(evaluation), len(training), pages_are_whole) == (held, sum(sizes) - held, True)
    assert not pages_of(training) & pages_of(evaluation)


def test_a_run_of_the_first_release_keeps_its_eval_lines(lines, tmp_path):
    assert "Holding out 4 of" in train_briefly(lines, tmp_path / "m").stderr
    checkpoint = read_checkpoint(path := tmp_path / "m_checkpoint")
    state = checkpoint.state | {"best": None}
    del state["holdout_rule"], state["new_characters"]
    write_checkpoint(path, replace(checkpoint, state=state))
    assert "Holding out 2 of" in train_briefly(lines, tmp_path / "m", "--max_iterations", 24).stderr


def test_memory_is_estimated_as_it_was_measured():
    need = memory.estimate_memory(vgsl.parse(vgsl.DEFAULT_SPEC, 100), None, None)
    # docs/performance.md has the measured figures.
    assert 0.8e9 < need.total(16) < 1.2e9
    assert 0.4e9 < need.total(1) < 0.6e9


def test_threads_that_do_not_fit_are_given_up_unless_they_were_asked_for(monkeypatch, caplog):
    network = vgsl.parse(vgsl.DEFAULT_SPEC, 100)
    limit = memory.estimate_memory(network, None, None).total(3) + 1
    monkeypatch.setattr(memory, "memory_limit", lambda: limit)
    assert memory.affordable_threads(network, None, TrainOptions(text="a"), 16) == 3
    assert "Using 3 threads, not 16" in caplog.text
    assert memory.affordable_threads(network, None, TrainOptions(text="a", threads=3), 3) == 3
    with pytest.raises(ocrtrain.TrainingError, match="Use --threads 3,"):
        memory.affordable_threads(network, None, TrainOptions(text="a", threads=4), 4)


def test_a_model_that_the_run_did_not_write_is_kept(lines, tmp_path):
    ocrtrain.save_model(random_model(), model := tmp_path / "m.traineddata")
    foreign = model.read_bytes()
    assert "kept as" in train_briefly(lines, tmp_path / "m", "--eval_interval", 8).stderr
    assert "kept as" not in train_briefly(lines, tmp_path / "m", "--max_iterations", 32).stderr
    model.write_bytes(b"put here between two parts of the run")
    assert "kept as" in train_briefly(lines, tmp_path / "m", "--max_iterations", 48).stderr
    kept = [path.read_bytes() for path in sorted(tmp_path.glob("*.bak*"))]
    assert kept == [foreign, b"put here between two parts of the run"]


def test_the_language_to_render_is_an_input(tmp_path):
    ocrtrain.save_model(random_model(), model := tmp_path / "m.traineddata")
    before = model.read_bytes()
    options = {"net_spec": TINY_SPEC, "max_iterations": 8, "font": [SANS]}
    result = ocrtrain.train(None, tmp_path / "m", lang=model, **options)
    assert (result.traineddata.name, model.read_bytes()) == ("m_trained.traineddata", before)


def test_resuming_says_of_each_change_whether_it_takes_effect(lines, tmp_path):
    train_briefly(lines, tmp_path / "m", "--seed", 5, "--no_augment", "--weight_range", 0.1)
    said = run(
        *("train", "--train_listfile", lines, "--model_output", tmp_path / "m", "--threads", 2),
        *("--max_iterations", 16, "--seed", 6, "--batch_size", 4, "--weight_range", 0.2),
    ).stderr
    assert {row for row in said.splitlines() if row.startswith("--")} == {
        "--seed was 5 and is now 6. This takes effect.",
        "--batch_size was not given and is now 4. This takes effect.",
        "--no_augment is now left out. The default takes effect.",
        "--weight_range was 0.1 and is now 0.2. No effect: the checkpoint has the model.",
        f"--net_spec was {TINY_SPEC} and is now left out. No effect: it still holds.",
    }


@pytest.fixture
def bare(learnt, tmp_path):
    run("extract", learnt.traineddata, tmp_path / "a.lstm")
    return "--continue_from", tmp_path / "a.lstm"


@pytest.mark.parametrize("characters", ["ABCDEFGHIJK", "abdehko123z"])
@pytest.mark.parametrize("flag", ["--traineddata", "--old_traineddata"])
def test_a_bare_network_with_another_alphabet_is_refused(flag, characters, bare, lines, tmp_path):
    model = random_model(SMALL_SPEC, characters)
    ocrtrain.save_model(model, other := tmp_path / "x.traineddata")
    said = train_briefly(lines, tmp_path / "m", *bare, flag, other, status=1).stderr
    assert "tells the letters apart, but writes other ones" in said
    assert not list(tmp_path.glob("m*"))


def test_its_own_alphabet_serves_for_a_new_script_too(learnt, bare, lines, tmp_path):
    for file in lines.glob("*.gt.txt"):
        file.write_text(file.read_text().translate(str.maketrans("abdehko", "абдехко")), "utf-8")
    said = train_briefly(lines, tmp_path / "m", *bare, "--traineddata", learnt.traineddata).stderr
    assert f"assumed to be that of {learnt.traineddata}" in said


def test_an_alphabet_that_cannot_be_checked_must_be_named_as_its_own(learnt, bare, tmp_path):
    unreadable = render_texts(random_texts("WMXYZ", 4), tmp_path / "capitals")
    run("charset", learnt.traineddata, "--output", tmp_path / "u")
    run("starter", "--input_unicharset", tmp_path / "u", "--lang", "s", "--output_dir", tmp_path)
    starter = tmp_path / "s" / "s.traineddata"
    said = train_briefly(unreadable, tmp_path / "m", *bare, "--traineddata", starter, status=1)
    assert "reads these lines as nonsense" in said.stderr
    said = train_briefly(unreadable, tmp_path / "m", *bare, "--old_traineddata", starter)
    assert "its alphabet cannot be checked" in said.stderr


def test_all_ranks_of_a_machine_may_not_share_one_gpu(lines, tmp_path, monkeypatch):
    for name, value in {"RANK": "0", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}.items():
        monkeypatch.setenv(name, value)
    said = train_briefly(lines, tmp_path / "m", "--device", "cuda:0", status=2).stderr
    assert "Use --device cuda, which gives each its own" in said
