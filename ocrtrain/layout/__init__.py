"""What is where on a page, whoever found it, and the cutting of its lines."""
