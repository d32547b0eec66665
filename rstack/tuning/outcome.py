"""Whether an outcome is classes or amounts."""

import numpy as np
import pandas as pd

from rstack.core.notices import warn
from rstack.errors import InputError
from rstack.formula.inputs import ModelData
from rstack.models.family import Ability, Family
from rstack.rbase.factor import is_factor

MOST_CODED_CLASSES = 10
"""An outcome with no more whole values than this may be classes in disguise."""


def few_whole_values(outcome: pd.Series, most: int = MOST_CODED_CLASSES) -> int:
    """The number of distinct values if they are whole and few enough to be class codes; otherwise 0."""
    values = outcome.to_numpy(dtype=np.float64)
    if (values != np.floor(values)).any():
        return 0
    count = len(pd.unique(values))
    return count if count <= most else 0


def is_classification(family: Family, found: ModelData) -> bool:
    outcome, abilities = found.response, family.abilities
    name = "y" if outcome.name is None else str(outcome.name)
    if is_factor(outcome):
        if Ability.CLASSIFICATION not in abilities:
            raise InputError(
                f"{family.name} is for regression, but the outcome {name!r} is a factor. "
                "Choose a classifier, such as glm or multinom."
            )
        return True
    if Ability.REGRESSION not in abilities:
        if not few_whole_values(outcome, max(len(outcome) // 4, MOST_CODED_CLASSES)):
            raise InputError(
                f"{family.name} is for classification, but the outcome {name!r} is continuous. "
                "Choose a regression method, such as lm or rf, or write factor(y) if its values are classes."
            )
        return True
    if (
        Ability.CLASSIFICATION in abilities
        and not name.startswith("as.numeric(")
        and few_whole_values(outcome)
    ):
        warn(
            f"The outcome {name!r} is a few whole numbers, and is fitted as a regression, as in R. "
            f"To classify, write factor({name}); to confirm the regression, as.numeric({name})."
        )
    return False
