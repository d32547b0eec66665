"""R's model functions, with their fields and printed forms."""
