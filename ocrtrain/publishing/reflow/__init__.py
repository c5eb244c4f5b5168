"""A book's text as paragraphs, and not as the lines that it was printed in."""
