"""The engine for GPUs, on PyTorch. Nothing imports it unless a torch device is asked for."""
