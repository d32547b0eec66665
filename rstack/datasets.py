"""The small public data sets that scikit-learn bundles, as frames in R's style."""

import pandas as pd

from rstack.core.arguments import check_choice, public

_OUTCOMES = {
    "iris": "Species",
    "wine": "Class",
    "breast_cancer": "Class",
    "digits": "Class",
    "diabetes": "progression",
}


@public
def data(name: str) -> pd.DataFrame:
    """A bundled data set, with its outcome in the last column.

    Parameters
    ----------
    name : {"iris", "wine", "breast_cancer", "digits", "diabetes"}
        iris is R's, with the outcome `Species`. diabetes has the numeric outcome `progression`, and the
        others the categorical `Class`. scikit-learn's `load_iris` and the rest credit the sources.

    Examples
    --------
    >>> import rstack as rs
    >>> list(rs.data("iris").columns)
    ['Sepal.Length', 'Sepal.Width', 'Petal.Length', 'Petal.Width', 'Species']
    """
    from sklearn import datasets

    outcome = _OUTCOMES[check_choice("name", name, _OUTCOMES)]
    bundle = getattr(datasets, f"load_{name}")(**({"scaled": False} if name == "diabetes" else {}))
    names = [
        column.removesuffix(" (cm)").replace(" ", ".").replace("/", ".") for column in bundle.feature_names
    ]
    frame = pd.DataFrame(
        bundle.data, columns=[column.title() for column in names] if name == "iris" else names
    )
    if name == "diabetes":
        # Older releases of scikit-learn ship a few of these cells off by a bit, which is enough to move a fit.
        frame = frame.round(7).assign(**{outcome: bundle.target})
    else:
        frame[outcome] = pd.Categorical([str(bundle.target_names[code]) for code in bundle.target])
    return frame
