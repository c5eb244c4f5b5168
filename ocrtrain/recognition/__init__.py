"""From a line's image to its text."""
