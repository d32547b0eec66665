"""`train`: the seed plan, the one resampling loop, selection, the result and its report."""
