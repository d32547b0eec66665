"""What every layer shares: arrays of predictors, argument checks, warnings and compiled kernels."""
