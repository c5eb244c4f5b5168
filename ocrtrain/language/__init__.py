"""Which characters follow which in a book, counted from its own text."""
