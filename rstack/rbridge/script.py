"""A fit's call as an R script. Names and labels appear only quoted."""

import re
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from rstack.direct.model import DirectModel
from rstack.errors import InputError
from rstack.models.registry import METHODS
from rstack.rbase.collation import sort_key
from rstack.rbase.factor import as_factor, is_factor, level_name
from rstack.rbase.stream import Stream
from rstack.rbase.tables import Printed
from rstack.rbridge.syntax import Code, call, is_plain_name, literal, named
from rstack.tuning.control import TrainControl, trainControl
from rstack.tuning.methods import ACCEPTED_AND_UNUSED
from rstack.tuning.origin import Origin
from rstack.tuning.result import TrainResult

PACKAGES = {
    "train": "caret",
    "knn3": "caret",
    "knnreg": "caret",
    "lda": "MASS",
    "qda": "MASS",
    "rda": "klaR",
    "NaiveBayes": "klaR",
    "rpart": "rpart",
    "svm": "e1071",
    "multinom": "nnet",
    "nnet": "nnet",
    "randomForest": "randomForest",
}
_FORMULA_ONLY = ("rpart", "multinom", "nnet")
_ONLY_HERE = {"multiclass": "ovo", "distance": "euclidean", "variance_floor": 0}
_LISTS = ("control", "parms")
_QUIET: dict[str, dict[str, Any]] = {
    "nnet": {"trace": False, "MaxNWts": 10**6},
    "multinom": {"trace": False, "MaxNWts": 10**6},
    "gbm": {"verbose": False},
}


@dataclass(frozen=True)
class Script:
    """`classes` are R's names for the classes, in level order."""

    package: str
    preparation: list[str]
    seeding: list[str]
    fitting: str
    classes: tuple[str, ...]


def r_code(fit: TrainResult | DirectModel) -> Printed:
    script = script_of(fit)
    by_formula = fit.data.blueprint.formula is not None
    inputs = "`data` is the training data" if by_formula else "`x` holds the predictors and `y` the outcome"
    lines = [f"library({script.package})", "", f"# {inputs}.", *script.preparation, "", *script.seeding]
    return Printed("\n".join([*lines, script.fitting, "print(fit)"]))


def script_of(fit: TrainResult | DirectModel) -> Script:
    origin = origin_of(fit)
    classes = _class_names(fit)
    arguments = {name: _argument(name, value, fit, classes) for name, value in origin.arguments.items()}
    arguments = {
        name: value for name, value in arguments.items() if name not in (*ACCEPTED_AND_UNUSED, *_ONLY_HERE)
    }
    if isinstance(fit, TrainResult):
        recipe = fit.fitted.learner.recipe
        leading = {"method": fit.method} | ({"preProcess": recipe.methods} if recipe else {})
        arguments = leading | arguments | {"trControl": control_call(fit.settings)}
    if fit.data.task.weights is not None:
        arguments["weights"] = fit.data.task.weights
    fitting = call(origin.function, _inputs(fit, origin), **arguments, **_QUIET.get(fit.family.name, {}))
    preparation = _preparation(fit, classes)
    return Script(
        PACKAGES[origin.function], preparation, seeding(origin.stream()), f"fit <- {fitting.text}", classes
    )


def origin_of(fit: Any) -> Origin:
    if not isinstance(fit, TrainResult | DirectModel):
        raise InputError(
            f"fit must come from train, stack or a direct model, but it is a {type(fit).__name__}."
        )
    if fit.origin is None or fit.origin.function not in PACKAGES:
        raise InputError(
            "This model is a part of another fit, and has no call of its own. Use the whole fit."
        )
    if isinstance(fit, TrainResult) and (fit.method not in METHODS or fit.method == "extraTrees"):
        raise InputError(f"R has no counterpart of the method {fit.family.name}. Choose one of caret's.")
    for name, as_in_r in _ONLY_HERE.items():
        if fit.origin.arguments.get(name, as_in_r) != as_in_r:
            raise InputError(f"R has no counterpart of {name}={fit.origin.arguments[name]!r}. Leave it out.")
    return fit.origin


def seeding(stream: Stream) -> list[str]:
    lines = [call("set.seed", stream.seed, **({"sample_kind": "Rounding"} if stream.rounding else {})).text]
    if draws := stream.draws_since_seeding():
        lines.append(f"invisible(runif({draws}))  # stands for the draws made before the call")
    return lines


def control_call(control: TrainControl) -> Code:
    """Only the settings that differ from the defaults."""
    usual = trainControl(control.method, initialWindow=1)
    settings: dict[str, Any] = {} if control.method == "boot" else {"method": control.method}
    for name in (field.name for field in fields(control)):
        value = getattr(control, name)
        if name in ("index", "indexOut") and value is not None:
            settings[name] = named(
                "list", {key: call("as.integer", np.asarray(rows) + 1) for key, rows in value.items()}
            )
        elif name == "seeds" and value is not None:
            settings[name] = call("list", *(np.atleast_1d(row) for row in value))
        elif value is not None and (name == "initialWindow" or value != getattr(usual, name)):
            settings[name] = value
    if control.scheme == "repeatedcv":
        settings["repeats"] = control.repeats
    if "preProcOptions" in settings:
        settings["preProcOptions"] = call(
            "modifyList", Code("trainControl()$preProcOptions"), control.preProcOptions
        )
    if "summaryFunction" in settings:
        own = getattr(control.summaryFunction, "function", None)
        settings["summaryFunction"] = Code(control.summaryFunction.name) if own is None else own
    return call("trainControl", **settings)


def _class_names(fit: TrainResult | DirectModel) -> tuple[str, ...]:
    """caret's probabilities need names that R could give to variables. Stand-ins sort as the labels do."""
    classes = fit.data.task.classes
    needs_plain = isinstance(fit, TrainResult) or fit.family.name in ("rda", "nb")
    if not needs_plain or all(map(is_plain_name, classes)) or _outcome_variable(fit) is None:
        return classes
    ranked = sorted(classes, key=sort_key)
    return tuple(f"class{ranked.index(name) + 1:0{len(str(len(classes)))}}" for name in classes)


def _outcome_variable(fit: TrainResult | DirectModel) -> str | None:
    """The R variable that holds the classes, unless the formula computes them."""
    if fit.data.blueprint.formula is None:
        return "y"
    title = fit.data.outcome_name or ""
    for column in (title, re.sub(r"^(?:as\.)?factor\(`?(.*?)`?\)$", r"\1", title)):
        if column in fit.data.frame.columns:
            return f"data[[{literal(column)}]]"
    return None


def _preparation(fit: TrainResult | DirectModel, classes: tuple[str, ...]) -> list[str]:
    """State each factor's levels, since R would sort them by its own locale."""
    data, lines = fit.data, []
    frame = "x" if data.blueprint.formula is None else "data"
    for name in data.blueprint.variables:
        column = data.frame[name]
        if is_factor(column) and (frame == "x" or not pd.api.types.is_bool_dtype(column)):
            factor = as_factor(column, name).without_empty_levels()
            lines.append(
                _factor_line(f"{frame}[[{literal(name)}]]", factor.names, factor.names, factor.ordered)
            )
    if classes and (outcome := _outcome_variable(fit)):
        lines.append(_factor_line(outcome, data.task.classes, classes, ordered=False))
    return lines


def _factor_line(variable: str, levels: tuple[str, ...], labels: tuple[str, ...], ordered: bool) -> str:
    more = ({} if labels == levels else {"labels": labels}) | ({"ordered": True} if ordered else {})
    return f"{variable} <- {call('factor', Code(variable), levels=levels, **more).text}"


def _inputs(fit: TrainResult | DirectModel, origin: Origin) -> Code:
    if (formula := fit.data.blueprint.formula) is not None:
        return Code(f"{formula}, data = data")
    if origin.function in _FORMULA_ONLY:
        return Code(".outcome ~ ., data = cbind(x, .outcome = y)")
    return Code("x, y")


def _argument(name: str, value: Any, fit: TrainResult | DirectModel, classes: tuple[str, ...]) -> Any:
    if name == "tuneGrid":
        return pd.DataFrame(value) if value[0] else None
    if name == "na_action":
        return Code("na." + re.sub(r"^na[._]", "", value))
    if (
        name == "family"
        and isinstance(value, str)
        and (link := re.fullmatch(r"(\w+)\(\W*(?:link)?\W*(\w*)\W*\)", value))
    ):
        return call(link[1], *filter(None, [link[2]]))
    if not isinstance(value, dict):
        return value
    if name in _LISTS:
        return {key: _argument(key, item, fit, classes) for key, item in value.items()}
    # A dict by class is a named vector, put in level order for the functions that ignore its names.
    by_name = {level_name(label): item for label, item in value.items()}
    pairs = zip(fit.data.task.classes, classes, strict=True)
    return named("c", {in_r: by_name[own] for own, in_r in pairs if own in by_name})
