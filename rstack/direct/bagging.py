"""Bagged trees under ipred's field names."""

from dataclasses import dataclass

from rstack.direct.model import DirectModel
from rstack.rbase.format import format_number
from rstack.rbase.rounding import r_round


@dataclass(frozen=True, eq=False, repr=False)
class TreebagFit(DirectModel):
    """The `finalModel` of method "treebag"."""

    @property
    def nbagg(self) -> int:
        return len(self.model.trees)

    @property
    def err(self) -> float | None:
        """The out-of-bag error rate or RMSE, if the trees were grown with `coob=True`."""
        return self.model.error

    def __str__(self) -> str:
        kind = "classification" if self.labels else "regression"
        title = f"Bagging {kind} trees with {self.nbagg} bootstrap replications"
        text = f"\n{title if self.nbagg > 1 else f'{kind.capitalize()} tree'} \n"
        if self.err is not None:
            measure = "misclassification error" if self.labels else "root mean squared error"
            text += f"Out-of-bag estimate of {measure}:  {format_number(r_round(self.err, 4))} \n"
        return text
