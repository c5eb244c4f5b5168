"""The searchable PDF: the scans as they are, with a layer of invisible text."""
