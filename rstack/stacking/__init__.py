"""Stacking: tuned learners, their held-out posteriors, and a combiner fitted on those."""
