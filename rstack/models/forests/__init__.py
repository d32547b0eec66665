"""The kernels of random forests and of extremely randomised trees."""
