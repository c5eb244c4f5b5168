"""Trains text-line recognisers that stock Tesseract runs.

`__init__.pyi` lists the names of the API, which later releases keep working; docs/python-api.md
describes them. Every submodule is internal.
"""

import logging

import lazy_loader

# A name is imported on first use, so that `ocrtrain --help` does not wait for the compiler.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

logging.getLogger(__name__).addHandler(logging.NullHandler())
