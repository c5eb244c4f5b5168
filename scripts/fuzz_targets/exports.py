"""METS files and zip files."""

import io
import zipfile
from pathlib import Path

from fuzz_targets import Target
from fuzz_targets.page_formats import PAGE
from fuzz_targets.sources import PNG
from ocrtrain.data.sources import Intake

METS = """<mets xmlns:x="http://www.w3.org/1999/xlink"><fileGrp USE="IMG"><file ID="i"
MIMETYPE="image/png"><FLocat x:href="p.png"/></file></fileGrp><fileGrp ID="GT"><file ID="t"><FLocat
x:href="file://p.xml"/></file></fileGrp><fileGrp USE="OCR"><file ID="o"><FLocat x:href="o%20.xml"/>
</file></fileGrp><structMap TYPE="physical"><div><fptr FILEID="i"/><fptr><area FILEID="t"/></fptr>
</div></structMap></mets>"""


def mets_seeds(folder: Path) -> list[bytes]:
    (folder / "p.png").write_bytes(PNG)
    (folder / "p.xml").write_text(PAGE, "utf-8")
    return [METS.encode()]


def zip_seeds(_: Path) -> list[bytes]:
    files = {
        "p.png": PNG,
        "page/p.xml": PAGE,
        "mets.xml": METS,
        "t.csv": "p.png,a",
        "a.gt.txt": "a",
    }
    seeds = []
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2):
        with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        seeds.append(data.getvalue())
    return seeds


TARGETS = [
    Target("mets", "mets.xml", Intake, mets_seeds),
    Target("zip", "a.zip", Intake, zip_seeds),
]
