import html
import os
import re
import subprocess

from ocrtrain.report.page import _POLICY
from tests.support import program, run, train_briefly

ATTACK = "<script>document.title='r'+'an'</script>"


def loaded(page, tmp_path):
    """The page as Chromium holds it, after any scripts have run."""
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"
    command = [program("chromium"), *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=120, check=True
    ).stdout


def test_a_script_in_a_transcription_is_displayed_and_not_run(learnt, lines, tmp_path):
    (lines / "0000001.gt.txt").write_text(ATTACK)
    run(
        "eval",
        "--model",
        learnt.traineddata,
        "--eval_listfile",
        lines,
        "--report",
        page := tmp_path / "r.html",
    )
    # Escaping must suffice without the security policy. The control shows that a script would run.
    unguarded = page.read_text("utf-8").replace(html.escape(_POLICY), "")
    page.write_text(unguarded, "utf-8")
    shown = loaded(page, tmp_path)
    assert "<title>m.traineddata</title>" in shown
    assert ATTACK in html.unescape(re.sub("<[^>]*>", "", shown))
    page.write_text(unguarded.replace("</h1>", f"</h1>{ATTACK}"), "utf-8")
    assert "<title>ran</title>" in loaded(page, tmp_path)


def test_a_runs_report_has_every_part_and_needs_no_other_file(learnt, lines, tmp_path):
    (lines / "a&b.gt.txt").write_text("no image")
    (lines / "0000001.gt.txt").write_text("שלום עולם", "utf-8")
    train_briefly(lines, tmp_path / "m", "--continue_from", learnt.traineddata, "--no_holdout")
    page = (tmp_path / "m.report.html").read_text("utf-8")
    for part in (
        *("chosen model", "CER before training", "Commonest confusions", "In training"),
        *("By font or source", "<mark>", 'dir="rtl"', "a&amp;b.gt.txt", "--continue_from", "numba"),
    ):
        assert part in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_suspects_are_shown_with_their_images(learnt, lines, tmp_path):
    (file := lines / "0000001.gt.txt").write_text("kk" + file.read_text())
    run("check", lines, "--model", learnt.traineddata, "--report", tmp_path / "r.html")
    assert re.search(r"0000001\.png</bdi>.*?<img", (tmp_path / "r.html").read_text("utf-8"))
