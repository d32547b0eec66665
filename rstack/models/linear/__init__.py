"""What the linear families share: cross-products, least squares and its reweighting."""
