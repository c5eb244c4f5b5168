"""From a model's outputs to labels: by an e-text, or by the model itself."""
