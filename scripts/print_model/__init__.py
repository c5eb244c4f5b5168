"""Makes the built-in model `print`. scripts/make_print.py runs the steps in order."""
