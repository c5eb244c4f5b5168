"""Reading and writing files, ours and Tesseract's."""
