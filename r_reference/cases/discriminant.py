"""lda, qda and rda: in `train`, and directly against MASS and klaR."""

import numpy as np

import rstack as rs
from r_reference import datasets
from r_reference.case import Case
from r_reference.scripts import train_case

PROBABILITIES = {"method": "boot", "number": 4, "classProbs": True}
PRIOR = [0.2, 0.3, 0.5]


def collinear():
    iris = rs.data("iris")
    return iris.iloc[:, :4].assign(total=iris.iloc[:, :4].sum(axis=1), Species=iris["Species"])


def more_columns_than_rows():
    return datasets.load("breast_cancer").iloc[::24].reset_index(drop=True)


def direct(function, data, fields, r_arguments="", **arguments):
    """The printed fit, some of its fields, and its predictions of every seventh row with their draws."""

    def python(frame):
        rs.set_seed(1)
        fit = getattr(rs, function)(f"{frame.columns[-1]} ~ .", frame, **arguments)
        return {
            "printed": str(fit),
            "classes": fit.predict(frame.iloc[::7]),
            "stream": rs.runif(1),
            "posterior": fit.predict(frame.iloc[::7], type="prob").to_numpy(),
            **{name: np.asarray(getattr(fit, name)).ravel(order="F") for name in fields},
        }

    package = "klaR" if function == "rda" else "MASS"
    script = f"""
    library({package}); set.seed(1)
    formula <- as.formula(paste(names(data)[ncol(data)], "~ ."))
    fit <- suppressWarnings(eval(bquote({function}(.(formula), data = data{r_arguments}))))
    found <- predict(fit, data[seq(1, nrow(data), 7), ])
    list(printed = printed(fit), classes = found$class, stream = runif(1), posterior = found$posterior,
         {", ".join(f"{name} = as.vector(fit${name.replace('_', '.')})" for name in fields)})
    """
    return Case(f"{function}({getattr(data, '__name__', data)}{r_arguments})", data, script, python)


def left_out(function, method):
    def python(frame):
        rs.set_seed(1)
        found = getattr(rs, function)("y ~ .", frame, method=method, CV=True)
        return {"classes": found.class_, "posterior": found.posterior.to_numpy()[::9], "stream": rs.runif(1)}

    script = f"""
    set.seed(1); found <- MASS::{function}(y ~ ., data, method = "{method}", CV = TRUE)
    list(classes = found$class, posterior = found$posterior[seq(1, nrow(data), 9), ], stream = runif(1))
    """
    return Case(f"{function}, {method}, leave one out", "mixed3", script, python)


LDA = ("prior", "counts", "means", "scaling", "svd")
QDA = ("prior", "counts", "means", "scaling", "ldet")
RDA = ("regularization", "prior", "error_rate", "means", "covpooled")
FINAL = ("printed(fit$finalModel)", lambda fit: str(fit.finalModel))

CASES = [
    *(
        case
        for method in ("lda", "qda", "rda")
        for case in (
            train_case(method, "iris", control={"method": "boot", "number": 5}, extra=FINAL),
            train_case(method, "wine", xy=True, seed=2, control=PROBABILITIES, extra=FINAL),
            train_case(method, "mixed3", seed=3, sample_kind="Rounding", control=PROBABILITIES),
            train_case(method, "numeric3", seed=4, prior=PRIOR, probabilities=True),
            train_case(method, "Vehicle", seed=5, probabilities=True),
        )
    ),
    train_case("lda", collinear, control=PROBABILITIES),
    train_case("lda", more_columns_than_rows, control=PROBABILITIES),
    train_case("lda", "Glass", probabilities=True),
    train_case("qda", "breast_cancer", control=PROBABILITIES),
    train_case("rda", "numeric2", tuneLength=5, control={"method": "cv", "number": 3, "search": "random"}),
    train_case("rda", "wine", seed=6, tuneGrid={"lambda": [0.1, 1], "gamma": [0, 0.0001, 0.02, 0.5]}),
    direct("lda", "iris", LDA),
    direct("lda", "wine", LDA, ", prior = c(0.2, 0.3, 0.5)", prior=PRIOR),
    direct("lda", "mixed5", LDA, ', method = "mle"', method="mle"),
    direct("lda", "numeric3", LDA, ", tol = 0.5", tol=0.5),
    direct("lda", collinear, LDA),
    direct("lda", more_columns_than_rows, LDA),
    *(direct("lda", data, LDA) for data in ("Sonar", "Glass", "Vehicle")),
    direct("qda", "iris", QDA),
    direct("qda", "mixed3", QDA, ', prior = c(0.2, 0.3, 0.5), method = "mle"', prior=PRIOR, method="mle"),
    *(direct("qda", data, QDA) for data in ("Sonar", "Vehicle")),
    direct("rda", "iris", (*RDA, "covariances"), ", gamma = 0, lambda = 0.5", gamma=0, lambda_=0.5),
    direct("rda", "mixed3", RDA, ", gamma = 0.3, lambda = 0, prior = 1", gamma=0.3, lambda_=0, prior=1),
    *(
        direct("rda", data, RDA, ", gamma = 0.05, lambda = 0.2", gamma=0.05, lambda_=0.2)
        for data in ("Sonar", "Glass", "Vehicle")
    ),
    *(left_out(function, method) for function in ("lda", "qda") for method in ("moment", "mle")),
    Case(
        "lda's scores",
        "iris",
        "list(scores = predict(MASS::lda(data[1:4], data$Species, prior = c(.2, .3, .5)), data[1:5, 1:4])$x)",
        lambda data: {"scores": rs.lda(data.iloc[:, :4], data.Species, prior=PRIOR).scores(data[:5]).values},
    ),
]
