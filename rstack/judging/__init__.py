"""Judging fitted models: confusion matrices, paired resamples, importance and curves."""
