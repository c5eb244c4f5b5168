"""From page scans to a model that reads that book: drafting, aligning, and learning in rounds."""
