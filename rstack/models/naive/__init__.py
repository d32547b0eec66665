"""The parts of naive Bayes: column summaries, the terms of a score, and R's Fourier transform."""
