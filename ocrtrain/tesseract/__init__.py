"""The installed `tesseract` program: finding it and its models, and running it on a page."""
