"""What lda, qda and rda share: class moments, their covariances, and leaving one row out."""
