"""R's `cmdscale`."""

from typing import Any

import numpy as np
import pandas as pd

from rstack.core.arguments import check_flag, check_whole, public
from rstack.core.arrays import Floats
from rstack.core.limits import DESIGN_CELLS, check_limit
from rstack.core.notices import warn
from rstack.errors import InputError
from rstack.rbase.distances import FEWER_ROWS, Distances, Scaling, squarable


@public
def cmdscale(
    d: Any, k: int = 2, eig: bool = False, add: bool = False, x_ret: bool = False, list_: bool = False
) -> Any:
    """Classical multidimensional scaling: points whose distances come closest to `d`.

    Parameters
    ----------
    d : Distances or square matrix
    k : int
        The number of coordinates.
    eig, x_ret : bool
        Also return the eigenvalues, or the doubly centred squared distances.
    add : bool
        First add to the distances the smallest constant that makes them Euclidean (Cailliez, 1983).
    list_ : bool
        Return a record even when none of the three above asks for one.

    Returns
    -------
    DataFrame or Scaling
        The points; or a record of `points`, `eig`, `x`, `ac` and `GOF`.

    Examples
    --------
    >>> import rstack as rs
    >>> points = rs.cmdscale(rs.dist(rs.data("iris").iloc[:, :4]))
    >>> points.iloc[0].round(4).tolist()
    [-2.6841, 0.3194]
    """
    from scipy.linalg import eigh

    flags = {"eig": eig, "add": add, "x_ret": x_ret, "list_": list_}
    as_record = [check_flag(name, value) for name, value in flags.items()].count(True) > 0
    distances, labels = _square(d)
    k = check_whole("k", k, 1, len(labels) - 1)
    constant = _additive_constant(distances) if add else 0.0
    centred = _doubly_centred((distances + constant * (1 - np.eye(len(labels)))) ** 2)
    values, vectors = eigh(-centred / 2, driver="evr")  # R's routine, so the axes point the same way
    values, vectors = values[::-1], vectors[:, ::-1]
    kept = np.count_nonzero(values[:k] > 0)
    if kept < k:
        warn(f"Only {kept} of the first {k} eigenvalues are positive, so the points have {kept} coordinates.")
    names = [f"V{axis + 1}" for axis in range(kept)]
    points = pd.DataFrame(vectors[:, :kept] * np.sqrt(values[:kept]), labels, names)
    if not as_record:
        return points
    totals = np.array([np.abs(values).sum(), values[values > 0].sum()])
    fit = values[:kept].sum() / totals if kept else np.zeros(2)
    return Scaling(points, values if eig else None, centred if x_ret else None, constant, fit)


def _square(d: Any) -> tuple[Floats, pd.Index]:
    if isinstance(d, Distances):
        check_limit("The number of cells to decompose", len(d.labels) ** 2, DESIGN_CELLS, FEWER_ROWS)
    values, labels = squarable(d.as_matrix() if isinstance(d, Distances) else d, "d")
    if np.isnan(values).any():
        raise InputError("d has missing distances. Drop the rows that have no column in common with another.")
    if len(values) < 2 or values.shape != values.T.shape or not np.allclose(values, values.T, atol=0):
        raise InputError("d must be the result of dist(x) or a symmetric matrix, for two or more rows.")
    return values, labels


def _doubly_centred(matrix: Floats) -> Floats:
    matrix = matrix - matrix.mean(axis=1, keepdims=True)
    return matrix - matrix.mean(axis=0)


def _additive_constant(distances: Floats) -> float:
    identity = np.eye(len(distances))
    blocks = [[0 * identity, -_doubly_centred(distances**2)], [-identity, 2 * _doubly_centred(distances)]]
    return float(np.linalg.eigvals(np.block(blocks)).real.max())
