"""The formats that describe each page in a file of its own: ALTO, PAGE and hOCR."""
