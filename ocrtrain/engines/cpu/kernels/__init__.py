"""Compiled counterparts of the operations in reference.py."""
