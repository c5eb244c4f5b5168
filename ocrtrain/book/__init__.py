"""The line folder: a book's lines as plain files, who wrote each text, and what made them."""
