"""What stands in for Tesseract's training programs."""
