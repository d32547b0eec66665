"""Families that are fitted on the learners' posteriors, side by side, or on their numeric predictions."""
