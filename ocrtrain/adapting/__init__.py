"""The rounds in which a model learns a book: read it, label it, train, and measure."""
