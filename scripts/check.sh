#!/bin/sh
# Installs ocrtrain into .venv and runs every check. Arguments go to pytest.
# The checks of the review page need npm and chromium.
set -eu
cd "$(dirname "$0")/.."
. scripts/environment.sh
python -m pip install --quiet --editable '.[dev]'
npm ci --silent
npm run --silent check
ruff check .
ruff format --check .
mypy
lint-imports
pytest --numprocesses 2 --dist worksteal "$@"
