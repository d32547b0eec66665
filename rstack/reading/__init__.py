"""Users' files, read into frames."""
