"""Elastic-net paths by coordinate descent (Friedman, Hastie and Tibshirani, 2010)."""
