import numpy as np
import pytest
import statsmodels.api as sm

import rstack as rs
from r_reference import datasets
from rstack.errors import InputError
from rstack.models.networks import optimiser


def test_M1_there_is_no_cap_on_the_weights(iris):
    fit = rs.nnet("Species ~ .", iris, size=125, maxit=30, seed=1)
    assert len(fit.wts) == 1003
    assert (fit.predict(seed=1) == iris["Species"]).mean() > 0.95


def test_M2_train_shows_the_poor_fit_of_unscaled_predictors(iris):
    def accuracy(**arguments):
        grid, control = rs.expand_grid(size=[3], decay=[0]), rs.trainControl(method="cv", number=5)
        x, y = iris.iloc[:, :4] * 1000, iris["Species"]
        fit = rs.train(x, y, method="nnet", tuneGrid=grid, trControl=control, seed=1, **arguments)
        return fit.results["Accuracy"].item()

    assert accuracy() < 0.75 < 0.9 < accuracy(preProcess=["center", "scale"])


def test_M8_multinom_records_that_it_did_not_converge(iris):
    fit = rs.multinom("Species ~ .", iris)
    assert (fit.converged, fit.convergence) == (False, 1)
    assert rs.multinom("Species ~ .", iris, decay=0.1).converged


def test_M8_probabilities_are_always_a_table(iris):
    assert rs.multinom("Species ~ .", iris).predict(iris[:1], type="prob").shape == (1, 3)
    two = iris[50:].astype({"Species": str})
    assert rs.multinom("Species ~ .", two).predict(two[:5], type="prob").shape == (5, 2)


def test_multinom_reaches_the_maximum_likelihood_fit():
    data = datasets.load("numeric3")
    summary = rs.multinom("y ~ .", data, reltol=1e-14).summary()
    peer = sm.MNLogit(data["y"].cat.codes, sm.add_constant(data.iloc[:, :-1])).fit(disp=False)
    np.testing.assert_allclose(summary.coefficients, peer.params.T, atol=1e-5)
    np.testing.assert_allclose(summary.standard_errors, peer.bse.T, atol=1e-5)
    assert (summary.AIC, summary.flat_directions) == (pytest.approx(peer.aic), 0)


def test_the_summary_counts_the_directions_that_its_inverse_drops(iris):
    assert rs.multinom("Species ~ .", iris).summary().flat_directions == 2


def test_pauses_change_nothing(iris, monkeypatch):
    unbroken = rs.nnet("Species ~ .", iris, size=3, seed=1).wts
    monkeypatch.setattr(optimiser, "_WORK_PER_CALL", 0)
    np.testing.assert_array_equal(rs.nnet("Species ~ .", iris, size=3, seed=1).wts, unbroken)


def test_a_prediction_does_not_depend_on_the_other_rows(iris):
    fit = rs.nnet("Species ~ .", iris, size=3, decay=0.1, seed=1)
    many = fit.predict(iris.iloc[np.arange(20_000) % 150], type="prob")
    assert many.equals(fit.predict(type="prob").loc[many.index])


def test_a_logistic_output_for_a_wider_outcome_warns(iris):
    with pytest.warns(rs.RStackWarning, match="linout=True"):
        rs.nnet("Sepal.Length ~ .", iris, size=1, seed=1)


def test_predictors_that_overflow_are_refused(iris):
    with pytest.raises(InputError, match="Scale the predictors"):
        rs.multinom(iris.iloc[:, :4] * 1e200, iris["Species"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "size="),
        ({"size": 0}, "skip=True"),
        ({"size": 10**6}, "fewer"),
        ({"size": 1, "decay": -1}, "decay"),
        ({"size": 1, "entropy": True}, "softmax"),
        ({"size": 1, "Wts": [0, 1]}, "11 weights"),
        ({"size": 1, "Wts": [np.nan] * 11}, "Wts"),
        ({"size": 1, "maxit": 2.5}, "maxit"),
    ],
)
def test_bad_arguments_are_named(iris, arguments, message):
    with pytest.raises(InputError, match=message):
        rs.nnet("Species ~ .", iris, **arguments)
