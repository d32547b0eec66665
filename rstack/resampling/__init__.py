"""Index sets: which rows train and which are held out."""
