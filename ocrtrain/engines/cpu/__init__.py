"""The default engine: compiled kernels, and the numpy reference that they must match."""
