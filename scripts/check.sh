#!/bin/sh
# Installs ocrtrain into .venv and runs every check. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
. scripts/environment.sh
python -m pip install --quiet --editable '.[dev]'
ruff check .
ruff format --check .
mypy
lint-imports
pytest --numprocesses 2 --dist worksteal "$@"
