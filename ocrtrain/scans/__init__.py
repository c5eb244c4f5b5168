"""The pages of a book as images: from image files, multi-page TIFFs and PDFs."""
