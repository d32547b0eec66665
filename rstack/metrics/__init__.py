"""Scores, computed for all candidates at once."""
