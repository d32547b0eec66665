import dataclasses
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rstack as rs
from r_reference.datasets import load
from rstack.combiners.registry import COMBINERS
from rstack.rbridge import session

THREE = rs.trainControl("cv", 3)
live = pytest.mark.live


def assert_same(fit):
    comparison = rs.compare_with_r(fit)
    assert comparison.same, str(comparison)
    return comparison


def test_r_code_needs_no_r(iris):
    rs.set_seed(123)
    rs.runif(700)
    code = rs.train("Species ~ .", iris, "knn", "scale", tuneGrid={"k": [3, 5]}, trControl=THREE).r_code()
    assert "set.seed(123)\ninvisible(runif(700))" in code
    assert (
        'fit <- train(Species ~ ., data = data, method = "knn", preProcess = c("scale"), '
        'tuneGrid = data.frame(k = c(3, 5)), trControl = trainControl(method = "cv", number = 3))'
    ) in code


def test_without_r_the_error_says_what_to_install():
    script = "import sys; sys.modules['rpy2'] = None"
    script += "; import rstack as rs; rs.compare_with_r(rs.lda('Species ~ .', rs.data('iris')))"
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "Install R 4.4 with caret, then rpy2" in error.splitlines()[-1]


@live
def test_a_missing_package_is_named():
    with pytest.raises(rs.RStackError, match=r'install.packages\("absent"\)'):
        session.require(["absent"])


@live
@pytest.mark.parametrize("kind", ["Rejection", "Rounding"])
def test_a_call_in_the_middle_of_a_script(kind):
    data = load("mixed3")
    rs.set_seed(9, sample_kind=kind)
    rows = rs.createDataPartition(data["y"], p=0.8, list=False)
    fit = rs.train("y ~ . - sex + log(size)", data.iloc[rows], "knn", ["center", "scale"])
    before = session.run("set.seed(5, sample.kind = 'Rejection'); .Random.seed")
    comparison = assert_same(fit)
    assert list(comparison.table.index) == ["folds", "results", "bestTune", "predictions", "posteriors"]
    assert session.run(".Random.seed") == before
    assert session.run(fit.r_code() + "\nfit$results$Kappa", {"data": data.iloc[rows]}) == pytest.approx(
        fit.results["Kappa"]
    )


@live
def test_settings_reach_r():
    data = load("mixed2")
    index = rs.createFolds(data["y"], 3, returnTrain=True)
    control = rs.trainControl(
        "cv", index=index, classProbs=True, summaryFunction=rs.twoClassSummary, sampling="up"
    )
    assert_same(rs.train(data.drop(columns="y"), data["y"], "rf", metric="ROC", ntree=9, trControl=control))
    control = rs.trainControl("repeatedcv", 3, preProcOptions={"thresh": 0.7})
    assert_same(
        rs.train("y ~ .", load("numeric_regression"), "lm", "pca", weights=data["size"], trControl=control)
    )
    assert_same(rs.train("y ~ .", data, "glm", family="binomial(link='probit')", trControl=THREE))
    assert_same(
        rs.train("y ~ .", load("holes2"), "rpart", na_action="pass", control={"minsplit": 9}, trControl=THREE)
    )


@live
@pytest.mark.parametrize("by_formula", [True, False])
@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("lda", {"prior": {"large": 0.2, "small": 0.5, "Medium": 0.3}}),
        ("qda", {}),
        ("rda", {"gamma": 0.1, "lambda_": 0.5}),
        ("NaiveBayes", {"usekernel": True}),
        ("knn3", {"k": 4}),
        ("rpart", {"cp": 0.02}),
        ("svm", {"cost": 2, "class_weights": {"small": 2}}),
        ("multinom", {"decay": 0.1}),
        ("nnet", {"size": 2, "maxit": 20}),
        ("randomForest", {"ntree": 11}),
    ],
)
def test_direct_models(function, arguments, by_formula):
    data = load("numeric3")
    inputs = ("y ~ .", data) if by_formula else (data.drop(columns="y"), data["y"])
    assert_same(getattr(rs, function)(*inputs, **arguments))


@live
@pytest.mark.parametrize("combiner", [*COMBINERS, "rpart"])
@pytest.mark.parametrize("data", ["iris", "numeric3", "numeric_regression"])
def test_a_stacks_combiner(combiner, data):
    frame = load(data)
    if (combiner, data) != ("logit", "numeric_regression"):
        assert_same(rs.stack(f"{frame.columns[-1]} ~ .", frame, ["knn", "rpart"], combiner))


@live
def test_B3_names_and_labels_stay_data(iris, tmp_path):
    attack = f'"); file.create("{tmp_path}/ran"); ("'
    labels = ["b", "A", attack]
    data = iris.assign(Species=iris["Species"].cat.rename_categories(labels), g=["a`b", attack, "B"] * 50)
    data = data.rename(columns={"Sepal.Width": f"file.create('{tmp_path}/ran')"})
    control = rs.trainControl("cv", 3, classProbs=True)
    assert_same(rs.train("Species ~ .", data, "knn", trControl=control))
    assert_same(rs.train(data.drop(columns="Species"), data["Species"], "rf", ntree=5, trControl=control))
    assert not list(tmp_path.iterdir())


@live
def test_B1_B2_missing_values_levels_and_large_integers_arrive_whole():
    frame = pd.DataFrame(
        {
            "whole": pd.array([3_000_000_000, None, 1]),
            "flag": pd.array([True, None, False]),
            "text": ["b", None, "A"],
            "level": pd.Categorical([2, None, 10], [2, 10, 1]),
        }
    )
    back = session.run(
        "list(data = data, levels = levels(data$level), kinds = sapply(data, class))", {"data": frame}
    )
    assert back["data"] == {
        "whole": [3e9, None, 1],
        "flag": [True, None, False],
        "text": ["b", None, "A"],
        "level": ["2", None, "10"],
    }
    assert (back["levels"], back["kinds"]) == (["2", "10", "1"], ["numeric", "logical", "factor", "factor"])


@live
def test_a_difference_is_reported_with_its_cause(iris):
    wide = pd.concat([iris.iloc[:, :4].add_suffix(f".{copy}") * 1000 for copy in range(30)], axis=1)
    with pytest.warns(rs.RDifferenceWarning):
        fit = rs.train(wide, iris["Species"], "rda", tuneGrid={"gamma": 0.5, "lambda": 0.5}, trControl=THREE)
    comparison = rs.compare_with_r(fit)
    assert not comparison.same
    assert "On purpose" in comparison.verdict
    assert "<table" in comparison._repr_html_()


@live
def test_a_fit_that_is_not_rs_is_caught(iris):
    fit = rs.train("Species ~ .", iris, "lda", trControl=THREE)
    board = dataclasses.replace(fit.tuning.board, scores=fit.tuning.board.scores + 1e-6)
    comparison = rs.compare_with_r(
        dataclasses.replace(fit, tuning=dataclasses.replace(fit.tuning, board=board))
    )
    assert np.flatnonzero(~comparison.table["same"]).tolist() == [1]
