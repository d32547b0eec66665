"""The summary functions, alone and inside train. Those that need MLmetrics are in `r_reference.extra`."""

import numpy as np
import pandas as pd

import rstack as rs
from r_reference.case import Case
from r_reference.scripts import train_case


def scored(labels, rows=97, absent=False, never_predicted=False):
    """A summary function's data: probabilities with ties, and classes out of alphabetical order."""
    random = np.random.RandomState(len(labels) + rows)
    observed = random.randint(len(labels) - absent, size=rows)
    votes = random.randint(4, size=(rows, len(labels))) + 2 * np.eye(len(labels))[observed]
    predicted = votes[:, : len(labels) - never_predicted].argmax(axis=1)
    classes = {"obs": observed, "pred": predicted}
    frame = pd.DataFrame({name: pd.Categorical.from_codes(codes, labels) for name, codes in classes.items()})
    return frame.join(pd.DataFrame(votes / votes.sum(axis=1, keepdims=True), columns=labels))


TWO, THREE, ELEVEN = ["yes", "no"], ["small", "Medium", "large"], list("kjihgfedcba")
SCORED = {
    "two classes": lambda: scored(TWO),
    "two classes, one absent": lambda: scored(TWO, absent=True),
    "two classes, one never predicted": lambda: scored(TWO, never_predicted=True),
    "one class only": lambda: scored(TWO, absent=True, never_predicted=True),
    "three classes": lambda: scored(THREE),
    "three classes, one absent": lambda: scored(THREE, absent=True),
    "three classes, one never predicted": lambda: scored(THREE, never_predicted=True),
    "eleven classes": lambda: scored(ELEVEN, 300),
}
OF_TWO_CLASSES = list(SCORED)[:4]


def summary_case(function, data, tolerance="exact", probabilities=True):
    columns = None if probabilities else 2
    return Case(
        f"{function}, {data}" + ("" if probabilities else ", no probabilities"),
        SCORED[data],
        f"list(scores = as.list({function}(data[seq_len({columns or 'ncol(data)'})], levels(data$obs))))",
        lambda frame: {
            "scores": getattr(rs, function)(frame.iloc[:, :columns], frame.obs.cat.categories).to_dict()
        },
        tolerance,
    )


def estimates():
    random = np.random.RandomState(3)
    truth = random.normal(50, 10, 80)
    frame = pd.DataFrame({"obs": truth, "pred": truth + random.normal(2, 5, 80), "flat": 0.1})
    return frame.assign(
        gappy=frame.pred.mask(frame.index % 9 == 0), lost=frame.obs.mask(frame.index % 7 == 0)
    )


def _regression_scores(frame):
    pairs = [(frame.pred, frame.obs, False), (frame.gappy, frame.obs, False), (frame.gappy, frame.lost, True)]
    return {
        "postResample": [
            rs.postResample(frame[name], frame.obs).to_dict() for name in ("pred", "flat", "gappy")
        ],
        "RMSE": [rs.RMSE(*pair) for pair in pairs],
        "MAE": [rs.MAE(*pair) for pair in pairs],
        "R2": [rs.R2(pred, obs, na_rm=na_rm) for pred, obs, na_rm in pairs],
        "traditional": [rs.R2(pred, obs, "traditional", na_rm) for pred, obs, na_rm in pairs],
    }


_REGRESSION_SCORES = """
each <- function(f, ...) with(data,
  c(f(pred, obs, ...), f(gappy, obs, ...), f(gappy, lost, ..., na.rm = TRUE)))
list(postResample = lapply(c("pred", "flat", "gappy"),
                           function(p) as.list(postResample(data[[p]], data$obs))),
     RMSE = each(RMSE), MAE = each(MAE), R2 = each(R2), traditional = each(R2, "traditional"))
"""


def _own_summary(frame):
    def five(data, lev, model):
        weighted = (data.weights * (data.obs != data.pred)).sum() / data.weights.sum()
        own = pd.Series({"Loss": weighted, "Row": data.rowIndex.mean() + 1})
        return pd.concat([rs.twoClassSummary(data, lev, model), rs.defaultSummary(data, lev, model), own])

    control = rs.trainControl(method="cv", number=4, classProbs=True, summaryFunction=five)
    weights = 1 + np.arange(len(frame)) % 3
    fit = rs.train(
        "y ~ .", frame, "rpart", weights=weights, metric="Loss", maximize=False, trControl=control, seed=4
    )
    return {"results": fit.results, "report": str(fit)}


_OWN_SUMMARY = """
five <- function(data, lev, model) c(twoClassSummary(data, lev, model), defaultSummary(data, lev, model),
  Loss = weighted.mean(data$obs != data$pred, data$weights), Row = mean(data$rowIndex))
set.seed(4)
case_weights <- 1 + (seq_len(nrow(data)) - 1) %% 3
fit <- train(y ~ ., data, method = "rpart", weights = case_weights, metric = "Loss", maximize = FALSE,
  trControl = trainControl(method = "cv", number = 4, classProbs = TRUE, summaryFunction = five))
list(results = fit$results, report = printed(fit))
"""


def in_train(method, data, function, metric, probabilities=True, resampling="cv"):
    control = {"method": resampling, "number": 3, "classProbs": probabilities, "summaryFunction": function}
    name = f"train {method} {data} {function} {metric} {resampling}"
    return train_case(method, data, name=name, control=control, metric=metric)


CASES = [
    *(summary_case("defaultSummary", data, "identical") for data in SCORED),
    *(summary_case("twoClassSummary", data, "identical") for data in OF_TWO_CLASSES),
    *(summary_case("mnLogLoss", data, "identical") for data in SCORED),
    *(summary_case("multiClassSummary", data, "identical", probabilities=False) for data in SCORED),
    Case("regression scores", estimates, _REGRESSION_SCORES, _regression_scores),
    Case("a user's summary function", "numeric2", _OWN_SUMMARY, _own_summary),
    in_train("knn", "numeric2", "twoClassSummary", "ROC"),
    in_train("rpart", "mixed2", "twoClassSummary", "Sens", resampling="boot"),
    in_train("knn", "mixed3", "mnLogLoss", "logLoss"),
    in_train("knn", "mixed5", "multiClassSummary", "Mean_Balanced_Accuracy", probabilities=False),
]
