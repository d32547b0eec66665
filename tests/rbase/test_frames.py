import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from rstack.errors import InputError
from rstack.rbase.frames import as_frame, as_series

COLUMNS = {"a": [1, 2], "b": ["u", "v"]}


@pytest.mark.parametrize(
    "table",
    [
        COLUMNS,
        pl.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).to_dict("records"),
        pd.DataFrame(COLUMNS).to_records(index=False),
        {"a": pd.Series([1, 2], index=[5, 6]), "b": pd.Series(["u", "v"], index=[6, 5])},
    ],
)
def test_tables_with_names(table):
    assert as_frame(table, "x").to_dict("list") == COLUMNS


def test_nameless_columns_are_numbered_and_keep_their_types():
    assert as_frame([[1, "u"], [2, "v"]], "x").to_dict("list") == {"V1": [1, 2], "V2": ["u", "v"]}
    assert as_frame(np.ma.masked_equal([1, 2], 2), "x")["V1"].isna().tolist() == [False, True]


def test_a_dict_of_single_values_is_one_row():
    assert as_frame({"a": 1, "b": "u"}, "x").shape == (1, 2)


def test_a_polars_enum_keeps_its_levels_and_is_not_ordered():
    series = as_series(pl.Series(["a"], dtype=pl.Enum(["z", "a"])), "y")
    assert series.dtype == pd.CategoricalDtype(["z", "a"], ordered=False)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (None, "must be a data frame"),
        ("iris.csv", "must be a data frame"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ({"a": [1], "b": [1, 2]}, "equally long"),
        (sparse.eye(2), "toarray"),
    ],
)
def test_what_is_not_a_table_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        as_frame(value, "x")


def test_a_series_has_one_column():
    assert as_series(np.array([[1], [2]]), "y").tolist() == [1, 2]
    with pytest.raises(InputError, match="one column, not 2"):
        as_series(COLUMNS, "y")
