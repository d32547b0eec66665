import numpy as np
import pytest

import rstack as rs
from rstack.errors import InputError
from rstack.formula.inputs import model_data

MEASURES = [f"{value / 10}" for value in range(40)]
SUSPECTS = [
    ([*MEASURES, "4.1 cm"], r"'4.1 cm' \(first at position 40\)"),
    ([*map(str, range(1, 11)), "?"] * 5, r"because of '\?'"),
    ([f"${value},000" for value in range(30)] * 3, r"because of '\$0,000'"),
    (MEASURES * 3, "to_numeric"),
    ([f"patient {number}" for number in range(30)], "identifier: it has 30 different values in 30 rows"),
    ([f"pair {number}" for number in range(100)] * 2, "identifier"),
]


def read(formula, column):
    return model_data(formula, {"column": column, "y": np.arange(len(column))}, keep_factors=True)


@pytest.mark.parametrize(("column", "message"), SUSPECTS)
def test_suspect_text_is_refused_unless_it_is_made_a_factor(column, message):
    for formula in ("y ~ .", "column ~ ."):
        with pytest.raises(InputError, match=rf"'column' looks like.*{message}.*factor\(\)"):
            read(formula, column)
    assert read("y ~ factor(column)", column).features.has_factors
    assert read("y ~ .", rs.factor(column)).features.has_factors


@pytest.mark.parametrize(
    "column",
    [
        list("abcdefgh"),
        ["2", "3", "4", "5more"] * 9,
        [*map(str, range(1, 13)), "K"] * 3,
        ["1", "2", "3"],
        [f"state {number}" for number in range(50)] * 2,
    ],
)
def test_ordinary_text_is_a_factor(column):
    assert read("y ~ .", column).features.level_counts.tolist() == [len(set(column))]
