"""Timings beside the peers, taken in one run."""
