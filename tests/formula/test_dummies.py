import pandas as pd
import pytest

import rstack as rs
from rstack.errors import InputError

DATA = pd.DataFrame({"g": list("abc"), "h": list("uvu"), "x": [1, 2, 3]}, index=[7, 8, 9])


def test_one_row_gets_every_column_and_keeps_its_index():
    encoded = rs.dummyVars("x ~ .", DATA).predict(DATA.loc[[8], ["h", "g"]])
    assert encoded.to_dict("index") == {8: {"g.a": 0, "g.b": 1, "g.c": 0, "h.u": 0, "h.v": 1}}


def test_drop2nd_keeps_the_first_of_two_levels():
    with pytest.warns(rs.RDifferenceWarning, match="drop2nd"):
        assert list(rs.dummyVars("~ .", DATA, drop2nd=True).predict(DATA)) == [
            "g.a",
            "g.b",
            "g.c",
            "h.u",
            "x",
        ]


def test_levels_only_needs_distinct_levels():
    with pytest.raises(InputError, match="share 'a', 'b', 'c'"):
        rs.dummyVars("~ .", DATA.assign(h=DATA.g), levelsOnly=True)
