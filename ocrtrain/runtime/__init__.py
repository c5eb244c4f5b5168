"""Threads, memory, files and processes."""
