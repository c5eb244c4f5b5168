#!/bin/sh
# Installs ocrtrain into .venv and runs the demo. Arguments go to `ocrtrain demo`.
set -eu
cd "$(dirname "$0")/.."
. scripts/environment.sh
python -m pip install --quiet --editable .
ocrtrain demo "$@"
