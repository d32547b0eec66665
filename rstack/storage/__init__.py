"""Models saved as arrays and JSON."""
