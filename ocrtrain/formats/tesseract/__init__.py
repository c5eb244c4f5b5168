"""Tesseract's formats, one module each. docs/formats.md gives the layouts."""
