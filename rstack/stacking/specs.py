"""How a user names learners: `methodList` and `caretModelSpec`."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rstack.core.arguments import check_whole, either, public
from rstack.errors import InputError
from rstack.models.family import Grid
from rstack.rbase.names import free_name
from rstack.tuning.grid import grid_rows


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """A learner that is not fitted yet. What is None is left to the stack."""

    method: Any
    tuneGrid: Grid | None = None
    tuneLength: int | None = None
    preProcess: Any = None
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.method if isinstance(self.method, str) else type(self.method).__name__

    @property
    def has_our_grid(self) -> bool:
        return self.tuneGrid is None and self.tuneLength is None


@public
def caretModelSpec(
    method: Any = "rf",
    *,
    tuneGrid: Any = None,
    tuneLength: int | None = None,
    preProcess: Any = None,
    preProc: Any = None,
    **arguments: Any,
) -> ModelSpec:
    """One learner of a stack, with its own grid, preprocessing and arguments.

    Parameters
    ----------
    method : str or estimator
        A method of `train`, or a scikit-learn estimator.
    tuneGrid, tuneLength : optional
        As in `train`. With neither, the stack chooses the grid.
    preProcess : list of str, optional
        Steps in place of the stack's standardising; `[]` for none. Missing cells are still filled.
    **arguments
        The model's own arguments.

    Examples
    --------
    >>> import rstack as rs
    >>> near = rs.caretModelSpec("knn", tuneGrid={"k": [3, 9]}, distance="manhattan")
    >>> list(rs.caretList("Species ~ .", rs.data("iris"), methodList=["lda", near], seed=1))
    ['lda', 'knn']
    """
    return ModelSpec(
        method,
        None if tuneGrid is None else grid_rows(tuneGrid),
        None if tuneLength is None else check_whole("tuneLength", tuneLength, 1),
        copy.copy(either(preProcess=preProcess, preProc=preProc)),
        arguments,
    )


def named_specs(*method_lists: Any, argument: str = "methodList") -> dict[str, ModelSpec]:
    """Each list is None, one learner, a list of learners, or a dict of them by name."""
    specs: dict[str, ModelSpec] = {}
    for methods in method_lists:
        for name, item in _entries(methods):
            spec = item if isinstance(item, ModelSpec) else ModelSpec(item)
            specs[free_name(spec.name if name is None else str(name), specs)] = spec
    if not specs:
        raise InputError(f"{argument} is empty. Name at least one, or leave it out for the default.")
    return specs


def _entries(methods: Any) -> list[tuple[Any, Any]]:
    if methods is None:
        return []
    if isinstance(methods, Mapping):
        return list(methods.items())
    if isinstance(methods, set | frozenset):
        raise InputError("A set of methods has no order. Give a list.")
    is_one = isinstance(methods, str) or hasattr(methods, "fit") or not hasattr(methods, "__iter__")
    return [(None, item) for item in ([methods] if is_one else methods)]
