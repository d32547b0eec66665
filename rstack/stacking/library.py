"""The default learners. Only the numbers of rows, columns and classes decide which they are."""

from typing import Any

from rstack.core.task import Task
from rstack.models.family import crossed
from rstack.stacking.specs import ModelSpec

_MOST_ROWS_FOR_SVM = 12_000
_MOST_ROWS_FOR_KNN = 30_000
_MOST_WEIGHTS_FOR_NNET = 800
# Named in a methodList, nb is Gaussian; here it may also use kernel densities.
_GRIDS = {"nb": crossed({"usekernel": [False, True], "fL": [1.0], "adjust": [1.0]})}


def default_library(task: Task) -> dict[str, ModelSpec]:
    n, classes = len(task), len(task.classes)
    width = int(task.x.level_counts.clip(1).sum())
    # Larger leaves keep a forest's size bounded as the rows grow.
    trees = {"ntree": 150 if n < 5000 else 100, "nodesize": max(3 if task.is_regression else 1, n // 10_000)}
    members: dict[str, dict[str, Any] | None] = {
        "rda": None if task.is_regression else {},
        "glmnet": {"nlambda": 20, "lambda_min_ratio": 0.001, "thresh": 1e-5},
        "pls": {} if task.is_regression else None,
        "nb": None if task.is_regression else {},
        "knn": {} if n <= _MOST_ROWS_FOR_KNN else None,
        "svmMargin": {} if n <= _MOST_ROWS_FOR_SVM else None,
        "kernelRidge": {"centres": 2000 if n <= 2000 else 1000 if n < 20_000 else 600},
        "nnet": {} if classes and 8 * (width + classes) <= _MOST_WEIGHTS_FOR_NNET else None,
        "rf": trees,
        "extraTrees": trees,
        "gbm": {},
    }
    return {
        name: ModelSpec(name, _GRIDS.get(name), arguments=given)
        for name, given in members.items()
        if given is not None
    }
