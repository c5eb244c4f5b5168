import os
import subprocess
import sys
from pathlib import Path

import pytest

import ocrtrain
from tests.support import ROOT, absent, cer, font, official, program

# For each tutorial: the model that it leaves, and a character that this must have.
RESULTS = {
    "from-scratch": ("mymodel", "Q"),
    "fine-tune-font": ("italic", "€"),
    "add-character": ("plusminus", "±"),
    "replace-top-layer": ("german", "ß"),
    "devanagari": ("hindi", "क"),
    "arabic": ("arabic", "ب"),
    "adlam": ("adlam", "\U0001e943"),
    "code-reader": ("app/serial", "Q"),
}
# These start from a whole model, so they read even after a few lines of training.
FINE_TUNED = ("fine-tune-font", "add-character")
FONTS = {
    "devanagari": "Lohit Devanagari",
    "arabic": "Noto Naskh Arabic",
    "adlam": "Noto Sans Adlam",
}
NODE_MODULES = ROOT / "node_modules"
TUTORIALS = sorted(p for p in (ROOT / "scripts/tutorials").glob("*.sh") if p.stem != "common")


@pytest.mark.parametrize("script", TUTORIALS, ids=lambda script: script.stem)
def test_a_tutorial_runs_in_small_form_and_has_a_page(script, tmp_path):
    if script.stem in FONTS:
        font(FONTS[script.stem])
    if script.stem == "code-reader" and not (NODE_MODULES / "tesseract.js").exists():
        absent("`npm ci`")
    official("hin" if script.stem == "devanagari" else "eng")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    small = {"ITERATIONS": "1200" if script.stem == "code-reader" else "16", "SAMPLES": "100"}
    done = subprocess.run(
        [program("sh"), script, tmp_path / "out"],
        env=os.environ | {"PATH": path, "NODE_MODULES": str(NODE_MODULES)} | small,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    name, character = RESULTS[script.stem]
    assert character in ocrtrain.load_model(tmp_path / f"out/{name}.traineddata").alphabet.symbols
    if script.stem in FINE_TUNED:
        truth, reading = done.stdout.strip().splitlines()[-2:]
        assert cer([reading], [truth]) < 12
    if script.stem == "code-reader":
        truth, *_, in_javascript = done.stdout.strip().splitlines()[-3:]
        assert cer([in_javascript], [truth]) < 25
    assert script.name in (ROOT / f"docs/tutorials/{script.stem}.md").read_text("utf-8")
