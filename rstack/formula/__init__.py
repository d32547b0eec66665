"""From a formula and a frame, or from `x, y`, to arrays."""
