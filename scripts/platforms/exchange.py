"""Writes each kind of file on one platform, and checks it on another.

exchange.py write FOLDER MODEL IMAGE     MODEL is a .traineddata that can read IMAGE
exchange.py read FOLDER
"""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import PIL
from PIL import Image, ImageOps

import ocrtrain

LINES = Path(__file__).parents[2] / "tests/formats/released/v1.records"
SPEC = "[1,12,0,1 Ct3,3,4 Mp3,2 Lfys8 Lfx8 O1c1]"


def train(folder: Path, lines: int) -> "ocrtrain.TrainResult":
    return ocrtrain.train(
        folder / "lines.records", folder / "m", net_spec=SPEC, max_iterations=lines, threads=1
    )


def contents(folder: Path) -> dict[str, object]:
    """What this platform finds in the files, in a form that has no byte order."""
    found: dict[str, object] = {}
    for name in ("lines.records", "lines.lstmf"):
        pairs = folder / f"{name} on {sys.byteorder}"
        ocrtrain.pack(folder / name, pairs, threads=1)
        found[name] = [path.read_text("utf-8") for path in sorted(pairs.glob("*.gt.txt"))]
        found[f"{name} images"] = [_pixel_digest(path) for path in sorted(pairs.glob("*.png"))]
    for name in ("m_checkpoint", "m.traineddata", "float.traineddata", "int.traineddata"):
        model = ocrtrain.load_model(folder / name)
        weights = b"".join(matrix.astype("<f4").tobytes() for matrix in model.weights.values())
        found[name] = [list(model.alphabet.symbols), hashlib.sha256(weights).hexdigest()]
    (reading,) = ocrtrain.recognize(folder / "float.traineddata", [folder / "line.png"], threads=1)
    return found | {"reading": reading.text}


def _pixel_digest(path: Path) -> str:
    with Image.open(path) as image:
        return hashlib.sha256(image.tobytes()).hexdigest()


def write(folder: Path, model: Path, image: Path) -> None:
    folder.mkdir(parents=True)
    shutil.copy(image, folder / "line.png")
    for name in ("lines.records", "lines.lstmf"):
        ocrtrain.pack(LINES, folder / name, threads=1)
    train(folder, 16)
    as_float = ocrtrain.load_model(model).as_float()
    ocrtrain.save_model(as_float, folder / "float.traineddata")
    ocrtrain.save_model(as_float, folder / "int.traineddata", convert_to_int=True)
    (folder / "contents.json").write_text(json.dumps(contents(folder)))


def read(folder: Path) -> None:
    expected, found = json.loads((folder / "contents.json").read_text()), contents(folder)
    if different := [name for name in expected if not found[name] or found[name] != expected[name]]:
        sys.exit(f"These differ: {different}")
    if train(folder, 32).lines != 32:
        sys.exit("The checkpoint does not resume.")
    print(f"{sys.byteorder}-endian: all files agree, and the line reads: {found['reading']}")


if __name__ == "__main__":
    if PIL.__version__.startswith("9."):
        # Debian 12's Pillow lacks these two. No image here is turned or transparent.
        ImageOps.exif_transpose = lambda image, in_place: None
        Image.Image.has_transparency_data = False
    {"write": write, "read": read}[sys.argv[1]](*map(Path, sys.argv[2:]))
