# Sourced from the top of the checkout: makes .venv if it is absent, and puts it first on PATH.
[ -d .venv ] || "${PYTHON:-python3}" -m venv .venv
PATH="$PWD/.venv/bin:$PWD/.venv/Scripts:$PATH"
export PATH PIP_DISABLE_PIP_VERSION_CHECK=1
