"""Normalising, reordering and encoding text."""
