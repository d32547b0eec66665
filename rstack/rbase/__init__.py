"""What base R gives: the random stream, factors, collation, and number and table formatting."""
