"""The random stream, number formats and the splitters."""

import numpy as np

import rstack as rs
from r_reference.case import Case
from rstack.rbase.format import format_numbers
from rstack.rbase.tables import named_vector, number_matrix

SEEDS = [(0, "Rejection"), (-7, "Rounding"), (2**31 - 1, "Rejection"), (123, "Rounding")]


def seeded(name, data, seed, kind, outputs):
    """`outputs` maps a key to R code and a function of the data. Both sides run them in order, on one stream."""

    def python(frame):
        rs.set_seed(seed, sample_kind=kind)
        return {key: function(frame) for key, (_, function) in outputs.items()}

    r = ",\n".join(f"{key} = {code}" for key, (code, _) in outputs.items())
    script = (
        f"from0 <- function(sets) lapply(sets, `-`, 1); set.seed({seed}, sample.kind = '{kind}'); list({r})"
    )
    return Case(f"{name}, seed {seed}, {kind}", data, script, python, "identical")


def _numbers(n):
    return range(1, n + 1)


DRAWS = {
    "uniform": ("runif(700)[c(1:3, 698:700)]", lambda _: rs.runif(700)[[0, 1, 2, -3, -2, -1]]),
    "bounded": ("runif(4, c(-1, 2), 2)", lambda _: rs.runif(4, [-1, 2], 2)),
    "normal": ("rnorm(40, 3, c(2, 0, 1))", lambda _: rs.rnorm(40, 3, [2, 0, 1])),
    "permutation": ("sample(20)", lambda _: rs.sample(_numbers(20))),
    "wide": ("sample(65537, 5, TRUE)", lambda _: rs.sample(_numbers(65537), 5, True)),
    "sparse": ("sample(3000, 14)", lambda _: rs.sample(_numbers(3000), 14)),
    "huge": ("sample(2e7, 5)", lambda _: rs.sample(_numbers(20_000_000), 5)),
    "text": ("sample(c('a', 'b', 'c'), 2)", lambda _: rs.sample(["a", "b", "c"], 2)),
    "weighted": ("sample(2, 20, TRUE, c(.7, .3))", lambda _: rs.sample([1, 2], 20, True, [0.7, 0.3])),
    "tied": (
        "sample(9, 30, TRUE, 1:9 %% 3)",
        lambda _: rs.sample(_numbers(9), 30, True, np.arange(1, 10) % 3),
    ),
    "once": (
        "sample(20, 12, prob = 1:20 %% 4)",
        lambda _: rs.sample(_numbers(20), 12, prob=np.arange(1, 21) % 4),
    ),
    "alias": (
        "sample(500, 40, TRUE, 1:500 %% 7)",
        lambda _: rs.sample(_numbers(500), 40, True, np.arange(1, 501) % 7),
    ),
    "last": ("runif(1)", lambda _: rs.runif(1)),
}

SPLITS = {
    "partition": (
        "from0(createDataPartition(data$y, 2, 0.1))",
        lambda d: rs.createDataPartition(d.y, 2, 0.1),
    ),
    "folds": ("from0(createFolds(data$y, 11))", lambda d: rs.createFolds(d.y, 11)),
    "numbers": ("createFolds(data$y[1:30], 7, FALSE)", lambda d: rs.createFolds(d.y[:30], 7, False)),
    "multi": ("from0(createMultiFolds(data$y[1:25], 3, 2))", lambda d: rs.createMultiFolds(d.y[:25], 3, 2)),
    "boot": ("createResample(1:12, 3, FALSE) - 1", lambda d: rs.createResample(range(12), 3, False)),
    "groups": (
        "from0(groupKFold(round(data$size[1:20]), 4))",
        lambda d: rs.groupKFold(d["size"][:20].round(), 4),
    ),
    "slices": (
        "lapply(createTimeSlices(1:14, 8, 2, FALSE, 1), from0)",
        lambda d: rs.createTimeSlices(range(14), 8, 2, False, 1),
    ),
    "last": ("runif(1)", lambda _: rs.runif(1)),
}

VECTORS = [
    [1, 10.5, 1e-3],
    [1e5, 2e5],
    [1e-10, 1],
    [123456789012, 1],
    [0.1 + 0.2, -1 / 3],
    [99999.99, 0],
    [-1e-300],
]
WIDE = np.arange(1, 61).reshape(2, 30) / 7


def _formats(_):
    names = [f"column{i}" for i in range(1, 31)]
    return {
        "vectors": [format_numbers(vector) for vector in VECTORS],
        "named": named_vector(names, WIDE[0]),
        "matrices": [number_matrix(WIDE, ["a" * n, "b"], names) for n in range(1, 12)],
        "titled": number_matrix(
            np.eye(2, dtype=int), ["a", "b"], ["c", "d"], row_title="rows", column_title="cols"
        ),
    }


_FORMATS = f"""
wide <- matrix(1:60 / 7, 2, byrow = TRUE, dimnames = list(NULL, paste0("column", 1:30)))
list(
  vectors = lapply(list({", ".join(f"c({str(vector)[1:-1]})" for vector in VECTORS)}), format),
  named = printed(wide[1, ]),
  matrices = sapply(1:11, function(n) printed(`rownames<-`(wide, c(strrep("a", n), "b")))),
  titled = printed(matrix(c(1, 0, 0, 1), 2, dimnames = list(rows = c("a", "b"), cols = c("c", "d"))))
)"""

CASES = [
    *(seeded("draws", None, seed, kind, DRAWS) for seed, kind in SEEDS),
    *(
        seeded(f"splitters on {data}", data, seed, kind, SPLITS)
        for data in ("mixed3", "mixed_regression")
        for seed, kind in SEEDS[:2]
    ),
    Case("number formats", None, _FORMATS, _formats),
]
