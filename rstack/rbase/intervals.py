"""The labels of R's `cut`."""

from itertools import pairwise

from rstack.core.arrays import Floats


def interval_names(
    edges: Floats, fewest_digits: int = 3, *, closed_right: bool = True, closed_ends: bool = True
) -> tuple[str, ...]:
    """With as many digits as tell the edges apart. Past 12, R only numbers the intervals."""
    for digits in range(fewest_digits, max(fewest_digits, 12) + 1):
        texts = [f"{edge + 0:.{digits}g}".replace("-inf", "-Inf").replace("inf", " Inf") for edge in edges]
        if len(set(texts)) == len(texts):
            break
    else:
        return tuple(f"Range_{number}" for number in range(1, len(edges)))
    opening, closing = "(]" if closed_right else "[)"
    names = [f"{opening}{low},{high}{closing}" for low, high in pairwise(texts)]
    if closed_ends and names:
        end = 0 if closed_right else -1
        names[end] = f"[{names[end][1:-1]}]"
    return tuple(names)
