"""docs/architecture.md says what the code and its import check do."""

import re
import tomllib

from tests.support import ROOT

TEXT = (ROOT / "docs/architecture.md").read_text("utf-8")


def test_its_packages_are_the_layers_of_the_import_check():
    table = TEXT.partition("## Packages")[2].partition("\n## ")[0]
    listed = [re.findall(r"\w+", cell) for cell in re.findall(r"^\| (`.*?) \|", table, re.M)]
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    assert listed == [layer.split(" | ") for layer in layers]


def test_the_modules_that_it_names_exist():
    paths = [ROOT / "ocrtrain" / name for name in re.findall(r"`(\w+/[\w/]+)`", TEXT)]
    named = [path for path in paths if path.parent.is_dir()]
    assert len(named) > 30
    assert [path for path in named if not (path.is_dir() or path.with_suffix(".py").exists())] == []
