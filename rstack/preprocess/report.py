"""The printed form of a `preProcess` result."""

from typing import TYPE_CHECKING

import pandas as pd

from rstack.preprocess.recipe import TITLES
from rstack.rbase.collation import sort_key
from rstack.rbase.format import format_number, number_text
from rstack.rbase.quantiles import SIX_NUMBERS, six_numbers
from rstack.rbase.rounding import r_round
from rstack.rbase.tables import named_vector

if TYPE_CHECKING:
    from rstack.preprocess.standalone import PreProcess

MOST_POWERS_LISTED = 10


def report(fitted: "PreProcess") -> str:
    rows, columns = fitted.dim
    low, high = map(number_text, fitted.rangeBounds)
    titles = TITLES | {
        "knnImpute": f"{fitted.k} {TITLES['knnImpute']}",
        "range": f"re-scaling to [{low}, {high}]",
        "ignore": "ignored",
        "remove": "removed",
    }
    method = fitted.method
    text = f"Created from {rows} samples and {columns} variables\n\nPre-processing:\n"
    text += "".join(f"  - {titles[step]} ({len(method[step])})\n" for step in sorted(method, key=sort_key))
    text += "\n"
    for step, powers in (("BoxCox", fitted.bc), ("YeoJohnson", fitted.yj)):
        if step in method and powers is not None:
            text += f"Lambda estimates for {TITLES[step]}:\n{_powers(powers)}\n"
    return (text + _components(fitted)).removesuffix("\n")


def _powers(powers: pd.Series) -> str:
    if len(powers) <= MOST_POWERS_LISTED:
        return ", ".join(number_text(r_round(power, 2)) for power in powers)
    summary = six_numbers(powers.to_numpy())
    # R's summary prints as 0 what is negligible beside its largest entry.
    return named_vector(SIX_NUMBERS, summary * (abs(summary) > 1e-7 * abs(summary).max()), digits=4)


def _components(fitted: "PreProcess") -> str:
    if fitted.numComp is None:
        return ""
    count = fitted.pcaComp or fitted.numComp
    components = f"{count} component{'s' * (count > 1)}"
    if fitted.pcaComp:
        return f"PCA used {components} as specified\n"
    percent = format_number(r_round(100 * fitted.thresh, 2))
    return f"PCA needed {components} to capture {percent} percent of the variance\n"
