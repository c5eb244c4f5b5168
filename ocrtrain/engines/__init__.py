"""Engines turn weights and a batch into outputs, losses and gradients."""
