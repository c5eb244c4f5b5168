"""Comparing readings with the truth."""
