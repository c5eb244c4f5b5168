"""Whole pages: opening scans, running `tesseract` on them, and the folder of their lines."""
