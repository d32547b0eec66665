"""The kernels of gradient boosting."""
