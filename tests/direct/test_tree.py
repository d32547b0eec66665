import numpy as np
import pandas as pd
import pytest

import rstack as rs


def test_either_size_sets_the_other():
    assert rs.rpart_control(minbucket=4)["minsplit"] == 12
    assert rs.rpart_control(minsplit=8)["minbucket"] == 3
    assert rs.rpart_control(minsplit=8, minbucket=1)["minbucket"] == 1


def test_pruning_gives_a_new_fit_that_survives_saving(iris, tmp_path):
    fit = rs.rpart("Species ~ .", iris, parms={"prior": {"setosa": 0.4, "versicolor": 0.3, "virginica": 0.3}})
    pruned = fit.prune(0.45)
    assert (len(fit.frame), len(pruned.frame), len(fit.prune(1).frame)) == (5, 3, 1)
    pruned.save(tmp_path / "tree")
    assert rs.load(tmp_path / "tree").summary() == pruned.summary()


def test_rows_without_an_outcome_are_counted_in_the_report(iris):
    holed = iris.assign(Species=iris["Species"].mask(iris.index < 3))
    assert str(rs.rpart("Species ~ .", holed)).startswith("n=147 (3 observations deleted due to missingness)")


def test_method_class_takes_numbers_as_classes(iris):
    fit = rs.rpart(iris.iloc[:, :4], iris["Species"].cat.codes, method="class")
    assert list(fit.predict(iris, type="prob").columns) == [0, 1, 2]


def test_a_lone_root_has_every_report(iris, capsys):
    fit = rs.rpart("Species ~ .", iris, minsplit=200)
    fit.printcp()
    assert "character(0)" in capsys.readouterr().out
    assert "Node number 1: 150 observations\n" in fit.summary()
    assert fit.variable_importance.empty


def test_a_cut_between_neighbouring_doubles_separates_them():
    x = pd.DataFrame({"u": np.repeat([1.0, np.nextafter(1.0, 2)], 15)})
    y = ["a"] * 15 + ["b"] * 15
    assert rs.rpart(x, y).predict(x).tolist() == y


def test_settings_beside_control_win_with_a_warning(iris):
    with pytest.warns(rs.RDifferenceWarning, match="maxdepth"):
        assert len(rs.rpart("Species ~ .", iris, control={"xval": 0}, maxdepth=1).frame) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "poisson"}, "method"),
        ({"method": "anova"}, "numeric outcome"),
        ({"maxdepth": 31}, "maxdepth"),
        ({"minsplt": 3}, "minsplit"),
        ({"control": 3}, "rpart_control"),
        ({"xval": [1, 2]}, "2 folds for 150 rows"),
        ({"cost": [1, 2]}, "2 values. Give one for each of 'Sepal.Length'"),
        ({"cost": [1, 1, 1, 0]}, "above 0"),
        ({"parms": {"prior": [1.5, -0.25, -0.25]}}, "Each prior must be a number of at least 0"),
        ({"parms": {"split": "entropy"}}, "information"),
        ({"parms": {"prior": [0.5, 0.2, 0.2]}}, "sum to 1"),
        ({"parms": {"loss": np.ones((3, 3))}}, "diagonal"),
        ({"parms": {"loss": [0, 1, 1, 0]}}, "3 × 3"),
    ],
)
def test_bad_arguments_are_named(iris, arguments, message):
    with pytest.raises(rs.RStackError, match=message):
        rs.rpart("Species ~ .", iris, **arguments)


def test_a_tree_that_kept_no_rows_still_prints_its_size(iris):
    control = rs.trainControl("none", returnData=False, sampling="down")
    assert str(rs.train("Species ~ .", iris, "rpart", trControl=control).finalModel).startswith("n= 150")
