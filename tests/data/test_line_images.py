import numpy as np
import pytest
from PIL import Image

from tests.support import (
    pairs,
    pixels_of,
    read_as_stock_would,
    refusal,
    run,
    run_json,
    tesseract_reads,
    train_briefly,
)


def replace_first(lines, change):
    Image.fromarray(change(pixels_of(lines / "0000001.png"))).save(lines / "0000001.png")


def test_white_on_black_is_read_as_stock_reads_it(learnt, lines):
    images, truths = pairs(lines)
    for image in images:
        Image.fromarray(255 - pixels_of(image)).save(image)
    ours = read_as_stock_would(learnt.traineddata, images)
    assert sum(map(str.__eq__, ours, tesseract_reads(learnt.traineddata, images))) >= 22
    assert sum(map(str.__eq__, ours, truths)) >= 12
    assert run_json("check", lines)["light_on_dark"] == 24


@pytest.mark.parametrize("change", [lambda p: p[:, :30], np.rot90, lambda p: p[:1, :1]])
def test_an_image_without_room_for_its_text_is_rejected_with_the_steps(change, lines):
    replace_first(lines, change)
    (rejection,) = run_json("check", lines)["rejected"]
    assert rejection["source"].endswith("0000001.png")
    assert " steps, its text needs 1" in rejection["reason"]


def test_a_spec_that_pools_too_hard_stops_before_training(lines, tmp_path):
    spec = "[1,12,0,1 Mp3,20 Lfys4 O1c1]"
    said = train_briefly(lines, tmp_path / "m", "--net_spec", spec, status=1).stderr
    assert "pools less" in said
    assert not (tmp_path / "m_checkpoint").exists()


def test_a_line_200_times_as_wide_as_high_is_trained_on(lines, tmp_path):
    replace_first(lines, lambda p: np.tile(p, 60)[:, : 200 * len(p)])
    done = train_briefly(lines / "0000001.png", tmp_path / "m", "--debug_interval", -1)
    assert done.stderr.count("GROUND  TRUTH") == 16


def test_a_cut_png_is_named_and_left_out(learnt, lines, tmp_path):
    (image := lines / "0000002.png").write_bytes(image.read_bytes()[:400])
    said = train_briefly(lines, tmp_path / "m").stderr
    assert f"unreadable image: 1\n    {image}" in said
    assert run_json("eval", "--model", learnt.traineddata, "--eval_listfile", lines)["skipped"] == 1
    done = run("recognize", "--model", learnt.traineddata, *pairs(lines)[0][:3], status=1)
    assert [bool(row) for row in done.stdout.splitlines()] == [True, False, True]


def test_no_usable_line_stops_at_once(lines, tmp_path):
    for image in pairs(lines)[0]:
        image.write_bytes(b"")
    assert "no usable line" in train_briefly(lines, tmp_path / "m", status=1).stderr
    assert "no usable line" in refusal("check", lines)
