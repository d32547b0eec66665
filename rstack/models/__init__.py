"""One module for each model family, on arrays alone."""
