"""Plumbing that knows nothing of motion: errors, arrays, rotations, kernels, atomic files, HDF5, text and tables."""
