"""Model families that regress the outcome on the learners' posteriors."""
