"""Dummy columns for predictors that were kept as factors."""

from rstack.core.features import Features
from rstack.formula.layout import Layout, Variable


def with_dummies(features: Features) -> Features:
    """Factors expanded as `model.matrix` would, without the intercept's column. NaN stays NaN."""
    if not features.has_factors:
        return features
    variables = [Variable(name, levels) for name, levels in zip(features.names, features.levels, strict=True)]
    layout = Layout.of(variables, [(column,) for column in range(len(variables))])
    return layout.features(list(features.values.T), len(features))
