"""Networks as plain data: layers, weights, and the model that joins them to an alphabet."""
