import sys
from pathlib import Path

if __name__ == "__main__":
    # `python -m` looks for modules in the current folder first, so a user's copy.py would be run
    # in place of the standard one.
    if not sys.flags.safe_path and Path(sys.path[0]) != Path(__file__).parent.parent:
        del sys.path[0]

    from ocrtrain.cli.main import main

    main()
