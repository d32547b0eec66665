"""Each combiner against its definition in R, on the same posteriors."""

import numpy as np
import pandas as pd

from r_reference.case import Case
from rstack.combiners.base import softmax
from rstack.combiners.registry import COMBINERS
from rstack.core.features import Features
from rstack.core.task import Task
from rstack.rbase.stream import Stream

TRAINING = 200


def posteriors(classes=3):
    """Three noisy learners. Each block sums to 1, so the columns are not of full rank."""
    random = np.random.RandomState(5)
    y = random.randint(classes, size=TRAINING + 15)
    blocks = [
        softmax(skill * np.eye(classes)[y] + random.normal(size=(len(y), classes))) for skill in (1, 0.7, 0.3)
    ]
    return (
        pd.DataFrame(np.hstack(blocks))
        .add_prefix("p")
        .assign(y=pd.Categorical.from_codes(y, list("abc")[:classes]))
    )


def two_class_posteriors():
    return posteriors(2)


def predictions():
    random = np.random.RandomState(6)
    y = random.normal(10, 3, TRAINING + 15)
    columns = {f"p{number}": y + random.normal(number / 2, 1 + number, len(y)) for number in range(3)}
    return pd.DataFrame(columns).assign(y=y)


_SPLIT = f"""
all <- as.matrix(data[, -ncol(data)]); P <- all[1:{TRAINING}, ]; new <- all[-(1:{TRAINING}), ]
y <- data$y[1:{TRAINING}]; Y <- if (is.factor(y)) nnet::class.ind(y) else cbind(y)
"""


def combiner_case(name, data, r, candidate=None, tolerance="exact", **arguments):
    """`r` ends in the scores of `new`; for logit, in its probabilities."""

    def python(frame):
        x = Features.numeric(frame.iloc[:, :-1].to_numpy(), frame.columns[:-1])
        is_factor = frame.y.dtype == "category"
        y = frame.y.cat.codes.to_numpy(np.int64) if is_factor else frame.y.to_numpy()
        task = Task(x, y, tuple(frame.y.cat.categories) if is_factor else ())
        family, stream = COMBINERS[name](**arguments), Stream.seeded(1)
        model = family.fit(task.take(np.arange(TRAINING)), candidate or {}, stream)
        new = x.take(np.arange(TRAINING, len(x)))
        return {"scores": model.posterior(new, stream) if name == "logit" else model.score(new)}

    title = " ".join([name, data.__name__, *arguments.values()])
    return Case(title, data, f"{_SPLIT}list(scores = unname({{{r}}}))", python, tolerance)


_PCR = """
pca <- prcomp(P); kept <- 1:2
cbind(1, predict(pca, new)[, kept]) %*% qr.solve(cbind(1, pca$x[, kept]), Y)
"""
_MULTINOM = """
fit <- nnet::multinom(y ~ ., data.frame(P, y), trace = FALSE, reltol = 1e-16, maxit = 5000)
p <- predict(fit, data.frame(new), type = "probs"); if (is.matrix(p)) p else cbind(1 - p, p)
"""
_CENTRED_RIDGE = """
Z <- scale(P, scale = FALSE)
mean(y) + sweep(new, 2, colMeans(P)) %*% solve(crossprod(Z) + 30 * diag(3), crossprod(Z, Y))
"""
_KERNEL_SUM = """
u <- as.matrix(dist(rbind(new, P)))[1:nrow(new), -(1:nrow(new))] / {h}
w <- {weight}; w %*% Y / rowSums(w)
"""
# On each subset of the learners the minimum has a closed form. The best one with no negative weight wins.
_CONVEX = """
K <- ncol(Y); block <- function(x, j) x[, (j - 1) * K + 1:K, drop = FALSE]
E <- crossprod(sapply(1:3, function(j) block(P, j) - Y))
W <- apply(expand.grid(0:1, 0:1, 0:1)[-1, ] == 1, 1, function(s)
  replace(numeric(3), s, prop.table(solve(E[s, s, drop = FALSE], rep(1, sum(s))))))
W <- W[, colSums(W < 0) == 0]; w <- W[, which.min(colSums(W * E %*% W))]
Reduce(`+`, lapply(1:3, function(j) w[j] * block(new, j)))
"""
_POOL = """
K <- ncol(Y); block <- function(x, j) x[, (j - 1) * K + 1:K]
pull <- 5 * min(sapply(1:3, function(j) sum((block(P, j) - Y)^2))) / nrow(P)
score <- function(v, x)
  sweep(Reduce(`+`, lapply(1:3, function(j) v[j] * log(0.01 + block(x, j)))), 2, v[-(1:3)], "+")
loss <- function(v) { s <- score(v, P); w <- v[1:3]
  sum(log(rowSums(exp(s)))) - sum(s * Y) +
    (pull * sum((w - mean(w))^2) + (sum(w) - 1)^2 + 100 * sum(v[-(1:3)]^2)) / 2 }
score(optim(numeric(3 + K), loss, method = "L-BFGS-B", lower = rep(c(0, -Inf), c(3, K)),
  control = list(factr = 1, ndeps = rep(1e-5, 3 + K)))$par, new)
"""
_KERNELS = {
    "gaussian": "dnorm(u)",
    "epanechnikov": "pmax(1 - u^2, 0)",
    "biweight": "pmax(1 - u^2, 0)^2",
    "triweight": "pmax(1 - u^2, 0)^3",
    "tricube": "pmax(1 - u^3, 0)^3",
    "triangular": "pmax(1 - u, 0)",
    "cosine": "cos(pi * u / 2) * (u < 1)",
    "uniform": "(u <= 1) + 0",
}

CASES = [
    *(
        case
        for data in (posteriors, two_class_posteriors)
        for case in (
            combiner_case("ols", data, "new %*% MASS::ginv(P) %*% Y"),
            combiner_case(
                "ridge",
                data,
                "new %*% solve(crossprod(P) + 0.09 * diag(ncol(P)), crossprod(P, Y))",
                {"lambda": 0.09},
            ),
            combiner_case("pcr", data, _PCR, {"ncomp": 2}),
            combiner_case("logit", data, _MULTINOM, tolerance="converged"),
            combiner_case("convex", data, _CONVEX),
            combiner_case("pool", data, _POOL, {"lambda": 5}, tolerance="converged"),
        )
    ),
    *(
        combiner_case("nw", posteriors, _KERNEL_SUM.format(h=0.9, weight=weight), {"h": 0.9}, kernel=kernel)
        for kernel, weight in _KERNELS.items()
    ),
    combiner_case("ols", predictions, "cbind(1, new) %*% coef(lm(y ~ P))"),
    combiner_case("ridge", predictions, _CENTRED_RIDGE, {"lambda": 30}),
    combiner_case("pcr", predictions, _PCR, {"ncomp": 2}),
    combiner_case("nw", predictions, _KERNEL_SUM.format(h=2, weight="dnorm(u)"), {"h": 2}),
    combiner_case("convex", predictions, _CONVEX),
]
