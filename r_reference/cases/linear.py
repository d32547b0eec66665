"""lm, glm, glmnet, pls and pcr."""

import numpy as np
import pandas as pd

import rstack as rs
from r_reference.datasets import load
from r_reference.scripts import train_case

BOOT = {"method": "boot", "number": 4}
PROBABILITIES = {"method": "cv", "number": 3, "classProbs": True}
ROC = {**PROBABILITIES, "summaryFunction": "twoClassSummary"}
RANDOM = {"method": "cv", "number": 3, "search": "random"}


def aliased():
    """A sum of two columns, a constant, and a copy, each in the middle of the design."""
    frame = load("numeric_regression")
    frame.insert(2, "total", frame.x1 + 2 * frame.x2)
    frame.insert(4, "constant", 0.1)
    frame.insert(5, "copy", frame.x3)
    return frame


def collinear():
    """Powers of one column, too alike for cross-products."""
    frame = load("numeric_regression")
    powers = {f"power{power}": (frame.x1 + 12) ** power for power in range(1, 5)}
    return pd.DataFrame({**powers, "x2": frame.x2, "y": frame.y})


def wide(width=60):
    random = np.random.RandomState(3)
    frame = pd.DataFrame(random.normal(size=(40, width)).round(3)).add_prefix("x")
    return frame.assign(y=(frame.x0 - frame.x5 + random.normal(0, 0.5, 40)).round(3))


def very_wide():
    return wide(520)


def wide_classes():
    frame = wide()
    return frame.assign(y=pd.qcut(frame.y, 2, ["low", "high"]).cat.as_unordered())


def ten_classes():
    """Components too close for R's power iteration, and long steps that make glmnet's trial path diverge."""
    random, codes = np.random.RandomState(1), np.arange(300) % 10
    frame = pd.DataFrame(random.normal(size=(300, 15)) + random.normal(size=(10, 15))[codes]).add_prefix("x")
    return frame.round(4).assign(y=pd.Categorical([f"c{code}" for code in codes]))


def counts():
    frame = load("mixed_regression")
    return frame.assign(y=np.random.RandomState(4).poisson(np.exp(0.5 + 0.3 * frame.y)).astype(float))


def positive():
    frame = load("mixed_regression")
    return frame.assign(y=(5 + np.exp(0.2 * frame.y)).round(4))


def _importance(fit):
    table = rs.varImp(fit, scale=False).importance
    return {"names": list(table.index), "importance": table.to_numpy()}


_IMPORTANCE = """names = rownames(varImp(fit, scale = FALSE)$importance),
                 importance = as.matrix(varImp(fit, scale = FALSE)$importance)"""


def _lm(fit):
    model = fit.finalModel
    return {
        **_importance(fit),
        "coefficients": model.coefficients,
        "printed": str(model),
        "errors": model.inference.bse,
        "p": model.inference.pvalues,
        "residuals": model.residuals.head(),
        "df": model.df_residual,
    }


def _glm(fit):
    model = fit.finalModel
    return {**_lm(fit), "fit": [model.deviance, model.null_deviance, model.aic, model.iter]}


def _glmnet(fit):
    model = fit.finalModel
    coefficients = model.coefficients
    return {
        **_importance(fit),
        "coefficients": np.concatenate(list(coefficients.values()))
        if isinstance(coefficients, dict)
        else coefficients,
        "sweeps": model.npasses,
        "table": str(model).split("\n\n")[1],
    }


def _components(fit):
    model = fit.finalModel
    return {
        "coefficients": model.coef(intercept=True).to_numpy(),
        "printed": str(model),
        "explained": model.explvar,
    }


_LM = f"""{_IMPORTANCE}, coefficients = coef(model), printed = printed(model),
          errors = coef(summary(model))[, 2], p = coef(summary(model))[, 4],
          residuals = head(model$residuals, 5), df = model$df.residual"""
_COMPONENTS = """coefficients = drop(coef(model, intercept = TRUE)), printed = printed(model),
                 explained = as.vector(100 * model$Xvar / model$Xtotvar)"""


def _extra(outputs, function):
    return f"local({{ model <- fit$finalModel; list({outputs}) }})", function


LM = _extra(_LM, _lm)
GLM = _extra(f"{_LM}, fit = with(model, c(deviance, null.deviance, aic, iter))", _glm)
GLMNET = _extra(
    f"""{_IMPORTANCE},
        coefficients = unlist(lapply(c(coef(model, s = model$lambdaOpt)), as.vector), use.names = FALSE),
        sweeps = model$npasses,
        table = {{ model$call <- NULL; strsplit(printed(model), "\\n\\n")[[1]][2] }}""",
    _glmnet,
)
PLS = _extra(f"{_IMPORTANCE}, {_COMPONENTS}", lambda fit: {**_importance(fit), **_components(fit)})
PCR = _extra(
    f'{_COMPONENTS}, summary = paste(capture.output(summary(model)), collapse = "\\n")',
    lambda fit: {**_components(fit), "summary": fit.finalModel.summary()},
)


def glm_case(data, family, link=None, **arguments):
    text = f"{family}(link='{link}')" if link else family
    return train_case(
        "glm", data, name=f"glm, {text}", family=text, r_arguments={"family": text}, extra=GLM, **arguments
    )


CASES = [
    train_case("lm", "diabetes", extra=LM),
    train_case("lm", "mixed_regression", control=BOOT, weighted=True, extra=LM),
    train_case("lm", "mixed_regression", xy=True, extra=LM),
    train_case("lm", "mixed_regression", formula="y ~ x1 * colour + I(x2^2) + log(size)", extra=LM),
    train_case("lm", "numeric_regression", tuneGrid={"intercept": [True, False]}),
    train_case("lm", "mixed_regression", seed=2, tuneGrid={"intercept": [False]}, weighted=True, extra=LM),
    train_case("lm", "numeric_regression", preProcess=["center", "scale", "pca"], extra=LM),
    train_case("lm", aliased, extra=LM),
    train_case("lm", aliased, control=BOOT, tuneGrid={"intercept": [False]}, extra=LM),
    train_case("lm", collinear, control=BOOT, extra=LM),
    train_case("lm", wide, control=BOOT),
    train_case("glm", "mixed2", control=ROC, metric="ROC", extra=GLM),
    train_case("glm", "mixed2", control=BOOT, weighted=True, probabilities=True, extra=GLM),
    train_case("glm", "mixed2", xy=True, extra=GLM),
    train_case("glm", "mixed_regression", weighted=True, extra=GLM),
    train_case("glm", "breast_cancer", name="glm, separable", control=PROBABILITIES),
    train_case("glm", aliased, extra=GLM),
    *(glm_case("mixed2", "binomial", link, probabilities=True) for link in ["probit", "cloglog", "cauchit"]),
    glm_case("numeric2", "quasibinomial"),
    glm_case(counts, "poisson", weighted=True, control=BOOT),
    glm_case(counts, "poisson", "sqrt"),
    glm_case(counts, "quasipoisson"),
    glm_case(positive, "Gamma", weighted=True),
    glm_case(positive, "Gamma", "log"),
    glm_case(positive, "gaussian", "log"),
    glm_case(positive, "inverse.gaussian", weighted=True),
    train_case("glmnet", "diabetes", extra=GLMNET),
    train_case("glmnet", "mixed_regression", control=BOOT, weighted=True, tuneLength=5, extra=GLMNET),
    train_case("glmnet", "mixed_regression", control=RANDOM, tuneLength=5),
    train_case(
        "glmnet", "diabetes", xy=True, standardize=False, tuneGrid={"alpha": [0, 1], "lambda": [0, 0.3, 900]}
    ),
    train_case("glmnet", "numeric2", penalty_factor=[0, 1, 2.5, 1], probabilities=True, extra=GLMNET),
    train_case("glmnet", "breast_cancer", control=ROC, metric="ROC", extra=GLMNET),
    train_case("glmnet", "mixed2", control=BOOT, weighted=True, probabilities=True, standardize=False),
    train_case("glmnet", "mixed2", family="multinomial", nlambda=30, lambda_min_ratio=0.01, thresh=1e-9),
    train_case("glmnet", "iris", control=PROBABILITIES),
    train_case("glmnet", "mixed5", control=BOOT, weighted=True, probabilities=True, extra=GLMNET),
    train_case("glmnet", counts, family="poisson", tuneGrid={"alpha": [0.3], "lambda": [0.05]}, extra=GLMNET),
    # Rounding decides when the lasso lets in the copy of a column, and with that the order of the sweeps.
    train_case("glmnet", aliased, tolerance="loose solver"),
    train_case("glmnet", ten_classes, tuneLength=2),
    train_case("glmnet", very_wide, xy=True),
    train_case("glmnet", wide_classes, control=PROBABILITIES),
    train_case("pls", "diabetes", tuneLength=9, extra=PLS),
    train_case("pls", "mixed_regression", xy=True, control=BOOT, tuneLength=5),
    train_case("pls", "mixed_regression", scale=True, control=RANDOM, extra=PLS),
    train_case("pls", "breast_cancer", control=ROC, metric="ROC", tuneLength=15),
    train_case("pls", "mixed2", control=PROBABILITIES, extra=PLS),
    train_case("pls", "iris", control=BOOT, probabilities=True, extra=PLS),
    train_case("pls", "mixed5", control=PROBABILITIES, scale=True, tuneLength=6, extra=PLS),
    train_case("pls", ten_classes, tuneLength=10, control=PROBABILITIES),
    train_case("pls", aliased, extra=PLS),
    train_case("pls", wide, tuneLength=8, control=BOOT),
    train_case("pcr", "diabetes", tuneLength=9, extra=PCR),
    train_case("pcr", "mixed_regression", scale=True, control=RANDOM, tuneLength=6, extra=PCR),
    train_case("pcr", collinear, tuneLength=4),
    train_case("pcr", wide, control=BOOT, tuneLength=8),
    train_case("glm", "Sonar", control=PROBABILITIES, tolerance="converged"),
    train_case("glmnet", "Sonar", control=PROBABILITIES),
    train_case("glmnet", "Vehicle", control=PROBABILITIES),
    train_case("pls", "Vehicle", control=PROBABILITIES, tuneLength=12),
    train_case("lm", "BostonHousing", control=BOOT, extra=LM),
]
