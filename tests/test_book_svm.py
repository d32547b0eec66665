"""The SVM figures of section 7.4 of the book at github.com/ranalytics/data-mining, to every printed digit."""

import pandas as pd
import pytest

import rstack as rs

DECISION_VALUES = {
    8: ["1.1937271", "1.0845292", "0.7297775"],
    36: ["1.1850954", "1.0742373", "0.7599030"],
    47: ["1.1307464", "1.0913100", "0.4741185"],
    50: ["1.1921235", "1.0803233", "0.7669207"],
    68: ["-1.1578968", "-0.5659738", "1.9180355"],
    69: ["-0.9996815", "-0.9207963", "0.5281939"],
    94: ["-1.0699699", "-0.2130134", "1.2447205"],
    126: ["-0.7653335", "-1.1259098", "-0.9860806"],
    150: ["-1.1809167", "-1.0602949", "-0.4349388"],
}


@pytest.fixture
def fit(iris):
    return rs.svm("Species ~ .", iris)


def test_confusion_table(fit, iris):
    table = pd.crosstab(fit.predict(iris), iris["Species"])
    assert table.to_numpy().tolist() == [[50, 0, 0], [0, 48, 2], [0, 2, 48]]


def test_support_vectors(fit):
    assert len(set(fit.index)) == fit.tot_nSV == 51


def test_decision_values(fit, iris):
    decisions = fit.predict(iris, type="decision")
    assert list(decisions) == ["setosa/versicolor", "setosa/virginica", "versicolor/virginica"]
    assert {
        row: [f"{value:.7f}" for value in decisions.iloc[row - 1]] for row in DECISION_VALUES
    } == DECISION_VALUES
