"""The fixed list of R functions and operators that a formula may use."""
