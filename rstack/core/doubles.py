"""The limits of double precision."""

import sys

EPSILON = sys.float_info.epsilon
ROUNDING_NOISE = 1e-14
"""A spread below this share of a column's magnitude is an accident of arithmetic."""

LOG_SMALLEST = -745.13
"""Below this, `exp` gives 0."""
LOG_IMPRECISE = -726.0
"""Below this, `exp` keeps fewer than eight digits."""
LOG_LARGEST = 709.78
"""Above this, `exp` overflows."""
