"""Decoding network outputs, and comparing the readings with the truth."""
