"""Out-of-fold posteriors, the stack, and the nested comparison."""
