"""What the numba kernels are built from: the decorator, SIMD vectors, matrix products."""
