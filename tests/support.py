"""What the tests share: stock Tesseract as the oracle, outside files, and small models."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from rapidfuzz.distance import Levenshtein

from ocrtrain.cli.main import cli
from ocrtrain.data.batch import Sample
from ocrtrain.network import vgsl
from ocrtrain.network.initialise import initial_weights
from ocrtrain.network.model import Model
from ocrtrain.rendering.fonts import bundled_fonts, fonts_named, installed_fonts
from ocrtrain.text.normalise import normalise
from ocrtrain.text.recoding import alphabet_for

ROOT = Path(__file__).parent.parent
SMALL_SPEC = "[1,24,0,1 Ct3,3,16 Mp3,3 Lfys32 Lbx48 O1c1]"
TINY_SPEC = "[1,12,0,1 Ct3,3,4 Mp3,2 Lfys8 Lfx8 O1c1]"
SANS = next(font.path for font in bundled_fonts() if font.name == "DejaVu Sans Book")
SERIF = next(font.path for font in bundled_fonts() if font.name == "DejaVu Serif Book")
COMMAND = [sys.executable, "-m", "ocrtrain"]


def absent(what):
    """CI installs everything, so there a missing package is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def program(name):
    return shutil.which(name) or absent(f"the program {name}")


def import_torch():
    try:
        import torch
    except ImportError:
        absent("PyTorch")
    return torch


def font(name):
    return name if fonts_named(name, installed_fonts()) else absent(f"the font {name}")


def real_data(path):
    if not (folder := os.environ.get("OCRTRAIN_TEST_DATA")):
        pytest.skip("needs real scans in OCRTRAIN_TEST_DATA")
    return Path(folder).absolute() / path


def stock(name, *arguments, **options):
    """Stock's tools loop for ever on some input, and spin on every core."""
    done = subprocess.run(
        [program(name), *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=120,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        **options,
    )
    assert done.returncode == 0, done.stderr
    return done


def read_as_stock_would(model, images):
    """`recognize`, with the padding noise of the installed Tesseract."""
    version = stock("tesseract", "--version").stdout.split()[1]
    flags = "--model", model, "--as_tesseract", version
    return run("recognize", *flags, *images).stdout.splitlines()


def official(language):
    path = Path(stock("tesseract", "--list-langs").stdout.split('"')[1], f"{language}.traineddata")
    return path if path.exists() else absent(f"Tesseract's model {language}")


def tesseract_reads(model, images, psm=13):
    done = stock(
        *("tesseract", "-", "stdout", "--tessdata-dir", model.parent, "-l", model.stem),
        *("--psm", psm),
        input="".join(f"{image}\n" for image in images),
    )
    return [normalise(page) for page in done.stdout.split("\f")[: len(images)]]


def pairs(folder):
    images = sorted(folder.glob("*.png"))
    return images, [normalise(i.with_suffix(".gt.txt").read_text("utf-8")) for i in images]


def cer(readings, truths):
    edits = sum(Levenshtein.distance(a, b) for a, b in zip(readings, truths, strict=True))
    return 100 * edits / sum(map(len, truths))


def tesseract_cer(model, folder, psm=13):
    images, truths = pairs(folder)
    return cer(tesseract_reads(model, images, psm), truths)


def run(*arguments, status=0):
    """The command line, in this process. An exception that would be a traceback is raised."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def run_json(*arguments, status=0):
    return json.loads(run(*arguments, "--json", status=status).stdout)


def refusal(*arguments, status=1):
    return run(*arguments, status=status).stderr


def train_briefly(lines, base, *flags, status=0):
    """Later flags override these."""
    network = () if "--continue_from" in flags else ("--net_spec", TINY_SPEC)
    return run(
        *("train", "--train_listfile", lines, "--model_output", base, *network),
        *("--max_iterations", 16, "--threads", 2, *flags),
        status=status,
    )


def random_texts(characters, count, seed=0, words=3):
    chance = random.Random(seed)
    return [
        " ".join("".join(chance.choices(characters, k=chance.randint(2, 5))) for _ in range(words))
        for _ in range(count)
    ]


def render_texts(texts, output, *flags, fonts=(SANS,)):
    text = output.with_name(f"{output.name}.text")
    text.write_text("\n".join(texts), "utf-8")
    run("render", "--text", text, "--font", *fonts, "--output", output, "--clean", *flags)
    return output


def pixels_of(path):
    with Image.open(path) as image:
        return np.array(image)


def random_model(spec=TINY_SPEC, characters="abc", seed=0):
    alphabet = alphabet_for(characters)
    network, chance = vgsl.parse(spec, alphabet.classes), np.random.default_rng(seed)
    return Model(network, initial_weights(network, alphabet.null, chance, 0.5), alphabet)


def ragged_batch(model, widths=(23, 14, 31), dtype=np.float32):
    chance, first = np.random.default_rng(1), model.network.children[0]
    return [
        Sample(
            chance.uniform(-1, 1, (first.height or 6 + n, width, first.outputs)).astype(dtype),
            noise_seed=n + 5,
            labels=np.array([1, 2, 2][: 1 + n % 3]),
        )
        for n, width in enumerate(widths)
    ]


def distance(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def assert_same_figures(found, expected):
    """Of two `Gradients`."""
    for ours, theirs in zip(found.lines, expected.lines, strict=True):
        assert (ours.loss, ours.rms) == pytest.approx((theirs.loss, theirs.rms), rel=1e-4)


# Between them, every layer that can be trained.
LAYER_SPECS = [
    "[1,6,0,1 Ct3,3,5 Mp3,3 Lfys7 Lfx6 Lrx5 O1c1]",
    "[1,6,0,3 Cs3,5,17 Mp2,2 Lrys4 Lbx19 O1c1]",
    "[1,6,0,1 Cr3,3,4 Cl3,3,3 Mp2,2 S3,1 Lfx4 O1c1]",
    "[1,4,0,1 Cp1,1,3 Cn3,3,3 Cm1,1,3 S2,2 O1c1]",
    "[1,4,0,1 Lby3 Lry2 Lfy2 Lbys3 (Lfx3 [Lrx2 Ct1,1,3]) R2Lfx2 O1c1]",
    "[1,4,0,1 Ry[Ct3,3,2 Lfy2] Rx[Ct3,3,2 Mp2,2] Lfys3 O1c1]",
    "[1,1,0,9 Lbx5 O1c1]",
    "[1,0,0,1 Ct3,3,4 Mp2,2 Lfys5 Lfx4 O1c1]",
]
