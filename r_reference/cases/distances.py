"""dist and cmdscale."""

import numpy as np

import rstack as rs
from r_reference.case import Case

METHODS = ["euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski"]


def distance_case(method, data):
    """Rounding leaves zeros, which canberra and binary treat apart."""
    return Case(
        f"dist, {method}, {data}",
        data,
        f'list(d = as.vector(dist(round(data[1:25, 1:4]), "{method}", p = 3)))',
        lambda frame: {"d": np.asarray(rs.dist(frame.iloc[:25, :4].round(), method, p=3))},
    )


def points_case(data, method, k):
    return Case(
        f"cmdscale, {data}, {method}",
        data,
        f'list(points = head(cmdscale(dist(data[-ncol(data)], "{method}"), k = {k}), 20))',
        lambda frame: {"points": rs.cmdscale(rs.dist(frame.iloc[:, :-1], method), k).head(20).to_numpy()},
    )


def record(frame):
    found = rs.cmdscale(rs.dist(frame.iloc[:12, :4], "manhattan").as_matrix(), eig=True, add=True, x_ret=True)
    return {
        "points": found.points.to_numpy(),
        "eig": found.eig,
        "x": found.x,
        "ac": found.ac,
        "GOF": found.GOF,
    }


def prints(frame):
    rows = frame.iloc[:11, :4].set_axis(range(1, 12))
    return {
        "lower": str(rs.dist(rows)),
        "diag": str(rs.dist(rows.head(4), diag=True)),
        "upper": str(rs.dist(rows.head(4), upper=True)),
    }


CASES = [
    *(distance_case(method, data) for method in METHODS for data in ["numeric2", "holes2"]),
    points_case("iris", "euclidean", 2),
    points_case("wine", "manhattan", 4),
    points_case("numeric3", "maximum", 3),
    points_case("diabetes", "euclidean", 5),
    Case(
        "cmdscale, additive constant",
        "numeric2",
        'cmdscale(as.matrix(dist(data[1:12, 1:4], "manhattan")), eig = TRUE, add = TRUE, x.ret = TRUE)',
        record,
    ),
    Case(
        "dist, printed",
        "iris",
        """list(lower = printed(dist(data[1:11, 1:4])), diag = printed(dist(data[1:4, 1:4], diag = TRUE)),
                upper = printed(dist(data[1:4, 1:4], upper = TRUE)))""",
        prints,
    ),
]
