"""Every tolerance against R, with its reason. A number passes within tolerance × max(1, |R's value|)."""

TOLERANCES = {
    # Integers, text and the random stream are always compared for equality; this holds doubles to it too.
    "identical": 0.0,
    # The same arithmetic in another order.
    "exact": 1e-8,
    # A Hessian, an optimiser or an iteration whose stopping rule is itself about 1e-8 of the objective.
    "converged": 1e-5,
    # Rounding decides when glmnet lets in an exact copy of a column, and its solver stops loosely.
    "loose solver": 1e-2,
}
