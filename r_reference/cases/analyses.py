"""Three complete analyses, each an R script beside its port. Everything that they print must be the same."""

import contextlib
import io
from pathlib import Path

import rstack as rs
from r_reference.case import Case

SCRIPTS = Path(__file__).parent.parent / "analyses"


def regression(data):
    rs.set_seed(2024)
    rows = rs.createDataPartition(data["progression"], p=0.75, list=False)
    training, testing = data.iloc[rows], data.iloc[-rows]
    print(rs.preProcess(training.iloc[:, :10], method=["YeoJohnson", "center", "scale"]))

    control = rs.trainControl(method="repeatedcv", number=5, repeats=2)
    rs.set_seed(1)
    linear = rs.train("progression ~ . + bmi:bp + I(s5^2)", data=training, method="lm", trControl=control)
    rs.set_seed(1)
    pls = rs.train(
        "progression ~ .",
        data=training,
        method="pls",
        tuneLength=5,
        preProc=["center", "scale"],
        trControl=control,
    )
    grid = rs.expand_grid(n_trees=[40, 80], interaction_depth=[1, 2], shrinkage=0.1, n_minobsinnode=10)
    rs.set_seed(1)
    boosted = rs.train(
        "progression ~ .", data=training, method="gbm", tuneGrid=grid, trControl=control, verbose=False
    )
    for fit in (linear, pls, boosted):
        print(fit)

    resamps = rs.resamples({"lm": linear, "pls": pls, "gbm": boosted})
    print(resamps.summary())
    print(resamps.diff().summary())
    print(rs.varImp(boosted))
    return rs.postResample(pls.predict(testing), testing["progression"])


def imbalanced(data):
    rs.set_seed(7)
    rows = rs.createDataPartition(data["y"], p=0.7, list=False)
    training, testing = data.iloc[rows], data.iloc[-rows]
    filling = rs.preProcess(training.iloc[:, :4], method="medianImpute")
    print(filling)
    complete = filling.predict(testing)

    control = rs.trainControl(
        method="cv", number=5, classProbs=True, summaryFunction=rs.twoClassSummary, sampling="down"
    )
    fits = {}
    for method in ("glm", "knn", "rpart"):
        rs.set_seed(1)
        fits[method] = rs.train(
            "y ~ .",
            data=training,
            method=method,
            metric="ROC",
            preProcess=["medianImpute", "center", "scale"],
            na_action="na.pass",
            trControl=control,
        )
        print(fits[method])

    print(rs.resamples(fits).summary())
    print(rs.varImp(fits["glm"]))
    print(rs.confusionMatrix(fits["glm"]))
    print(rs.confusionMatrix(fits["glm"].predict(complete), testing["y"], positive="yes", mode="everything"))
    return fits["knn"].predict(complete, type="prob")["yes"]


def many_classes(data):
    rs.set_seed(99)
    rows = rs.createDataPartition(data["y"], p=0.8, list=False)
    training, testing = data.iloc[rows], data.iloc[-rows]
    print(rs.preProcess(training.iloc[:, :7], method="range"))

    control = rs.trainControl(method="boot", number=6)
    rs.set_seed(1)
    forest = rs.train(training.iloc[:, :7], training["y"], method="rf", ntree=60, trControl=control)
    rs.set_seed(1)
    logit = rs.train(
        "y ~ . + I(x2^2)",
        data=training,
        method="multinom",
        preProcess="range",
        trControl=control,
        trace=False,
    )
    rs.set_seed(1)
    bayes = rs.train(training.iloc[:, :7], training["y"], method="nb", trControl=control)
    for fit in (forest, logit, bayes):
        print(fit)

    resamps = rs.resamples({"rf": forest, "multinom": logit, "nb": bayes})
    print(resamps.summary())
    print(resamps.diff().summary())
    print(rs.varImp(forest))
    print(rs.confusionMatrix(logit.predict(testing), testing["y"]))
    return rs.postResample(forest.predict(testing), testing["y"])


def analysis(port, data):
    def python(frame):
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            value = port(frame)
        return {"lines": [line for line in screen.getvalue().splitlines() if line], "value": value}

    script = (SCRIPTS / f"{port.__name__}.R").read_text(encoding="utf-8")
    r = f"lines <- capture.output(value <- {{{script}}}); list(lines = lines[nzchar(lines)], value = value)"
    return Case(port.__name__, data, r, python)


CASES = [analysis(regression, "diabetes"), analysis(imbalanced, "holes2"), analysis(many_classes, "mixed5")]
