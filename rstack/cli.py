"""The command line: a file and a formula in, a report out."""

import argparse
import io
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import rstack as rs
from rstack.core.files import replacing
from rstack.errors import InputError, RStackError

_READING = {"sep": str, "dec": str, "encoding": str, "skip": int, "sheet": str, "name": str}
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"rstack: {_one_line(message)}. See `{self.prog} --help`.\n")


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    # A label that the terminal cannot show must not cost the report.
    _set_output(errors="backslashreplace")
    try:
        with warnings.catch_warnings(record=True) as notices:
            warnings.simplefilter("always", rs.RStackWarning)
            options.run(options)
    except (RStackError, OSError) as error:
        print(f"rstack: {_one_line(_as_options(str(error)))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    for notice in notices:
        print(f"rstack: warning: {notice.message}", file=sys.stderr)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="rstack", description="caret for Python, with R's own numbers.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    train, stack, compare, predict = (
        commands.add_parser(run.__name__[1:], help=run.__doc__, description=run.__doc__)
        for run in (_train, _stack, _compare, _predict)
    )
    predict.add_argument("model", help="a file written by --save")
    for command, run in ((train, _train), (stack, _stack), (compare, _compare), (predict, _predict)):
        command.set_defaults(run=run)
        command.add_argument("file", help="CSV, TSV, xlsx, Parquet, .rds or .RData")
        command.add_argument("--seed", type=int, default=1, help="as set.seed in R (default: 1)")
        for name, kind in _READING.items():
            command.add_argument(f"--{name}", type=kind, help=f"read_data's {name}, for an ambiguous file")
        command.add_argument(
            "--header", action=argparse.BooleanOptionalAction, help="whether the first row is names"
        )
        command.add_argument(
            "--na-strings", type=_commas, metavar="A,B", help="marks for a missing value, such as ?"
        )
    for command in (train, stack, compare):
        command.add_argument("formula", help='such as "Species ~ ."')
        command.add_argument("--jobs", type=int, default=1, help="workers; -1 is one for each core")
    for command in (train, stack):
        command.add_argument("--save", metavar="MODEL", help="write the fitted model here")
    for command in (stack, compare):
        command.add_argument("--methods", type=_commas, help="learners, such as knn,nb,rpart")
        command.add_argument("--groups", metavar="COLUMN", help="keep rows with one value in one fold")
    stack.add_argument("--combiner", help="pool (default), convex, ols, ridge, pcr, logit or nw")
    train.add_argument("--method", default="rf", help="the model (default: rf)")
    train.add_argument(
        "--resampling", default="boot", help="boot, cv, repeatedcv, LOOCV, ... (default: boot)"
    )
    train.add_argument("--number", type=int, help="folds or resamples")
    train.add_argument("--repeats", type=int, help="rounds of repeatedcv")
    train.add_argument("--tune-length", type=int, help="the size of the default grid")
    train.add_argument(
        "--grid", type=_grid_column, action="append", metavar="NAME=A,B", help="once a parameter"
    )
    train.add_argument("--preprocess", type=_commas, help="steps, such as center,scale")
    train.add_argument("--metric", help="the metric that chooses the winner")
    train.add_argument(
        "--summary", default="defaultSummary", help="such as twoClassSummary; needs --class-probs"
    )
    train.add_argument("--class-probs", action="store_true", help="compute class probabilities")
    train.add_argument("--na-action", help="fail (default), omit or pass")
    predict.add_argument("--type", choices=("raw", "prob"), default="raw", help="classes, or probabilities")
    predict.add_argument("--output", "-o", metavar="CSV", help="write here, not to standard output")
    return parser


def _train(options: argparse.Namespace) -> None:
    """Tune one model, and print caret's report."""
    _check_destination(options.save, options.file)
    control = rs.trainControl(
        options.resampling,
        options.number,
        options.repeats,
        classProbs=options.class_probs,
        summaryFunction=options.summary,
    )
    fit = rs.train(
        options.formula,
        _data(options),
        options.method,
        options.preprocess,
        na_action=options.na_action,
        metric=options.metric,
        trControl=control,
        tuneGrid=_grid(options.grid) if options.grid else None,
        tuneLength=options.tune_length,
        seed=options.seed,
        n_jobs=options.jobs,
    )
    _finish(fit, options.save)


def _stack(options: argparse.Namespace) -> None:
    """Fit a stack, and print each learner's score and weight."""
    _check_destination(options.save, options.file)
    combiner = {"combiner": options.combiner} if options.combiner else {}
    _finish(rs.stack(options.formula, _data(options), **_stacking(options), **combiner), options.save)


def _compare(options: argparse.Namespace) -> None:
    """Print the nested error of every learner and every combiner."""
    print(rs.compare_combiners(options.formula, _data(options), **_stacking(options)))


def _predict(options: argparse.Namespace) -> None:
    """Predict a file's rows with a saved model, as CSV."""
    _check_destination(options.output, options.file, options.model)
    from rstack.reading.read import has_cells

    fit = rs.load(options.model)
    # The file alone cannot show that 3.10 is a label, or that a row of empty cells awaits a prediction.
    reading = {"text_columns": _text_columns(fit), "keep_empty_rows": True} if has_cells(options.file) else {}
    found = fit.predict(_data(options, **reading), type=options.type, seed=options.seed)
    table = found if options.type == "prob" else found.to_frame(found.name or "prediction")
    if options.type == "raw" and found.dtype == "category":
        table = table.astype(object).map(_as_text)
    # A missing prediction is written NA, since readers skip the empty line that it would otherwise be.
    text = table.rename(columns=_as_text).to_csv(index=False, na_rep="NA", lineterminator="\n")
    if options.output is None:
        _set_output(encoding="utf-8")
        sys.stdout.write(text)
        return
    with replacing(options.output) as file:
        file.write(text.encode())


def _as_text(label: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running a label as a formula."""
    runs = isinstance(label, str) and re.match(r"\s*[=+\-@]|[\t\r]", label)
    return f"'{label}" if runs and not re.fullmatch(r"-[\d.]+", label) else label


def _stacking(options: argparse.Namespace) -> dict[str, Any]:
    return {
        "methodList": options.methods,
        "groups": options.groups,
        "seed": options.seed,
        "n_jobs": options.jobs,
    }


def _text_columns(fit: Any) -> list[str]:
    parts = fit.models.values() if hasattr(fit, "models") else [fit]
    return [name for part in parts for name in part.data.blueprint.text_only]


def _data(options: argparse.Namespace, **given: Any) -> Any:
    given |= {name: getattr(options, name) for name in (*_READING, "header", "na_strings")}
    if options.sep == r"\t":  # a shell passes the two characters
        given["sep"] = "\t"
    return rs.read_data(options.file, **given)


def _finish(fit: Any, path: str | None) -> None:
    if path is not None:
        fit.save(path)
    print(fit)


def _check_destination(path: str | None, *sources: str) -> None:
    """Before any work, so that a long fit is not lost to a mistyped path."""
    if path is None:
        return
    target = Path(path)
    if not target.resolve().parent.is_dir():
        raise InputError(f"The folder of {path} does not exist. Create it, or choose another place.")
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in sources):
        raise InputError(
            f"{path} is an input of this command, and would be overwritten. Choose another name."
        )


def _commas(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _grid(columns: list[tuple[str, list[Any]]]) -> dict[str, list[Any]]:
    """A parameter that is named again gains the further values."""
    grid: dict[str, list[Any]] = {}
    for name, values in columns:
        grid.setdefault(name, []).extend(values)
    return grid


def _grid_column(text: str) -> tuple[str, list[Any]]:
    name, _, values = text.partition("=")
    try:
        return name.strip(), [_grid_value(item.lower()) for item in _commas(values)]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"write numbers or true and false, as in k=3,5,7, not {text!r}"
        ) from None


def _grid_value(text: str) -> float:
    return text == "true" if text in ("true", "false") else float(text)


def _set_output(**options: Any) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(**options)


def _as_options(message: str) -> str:
    """Advice on `read_data`'s arguments, in the words of the command line."""
    for argument, option in {
        "header=False": "--no-header",
        "header=True": "--header",
        "na_strings=": "--na-strings",
    }.items():
        message = message.replace(argument, option)
    return re.sub(rf"(?<= )({'|'.join(_READING)})=(?=\S)", r"--\1=", message)


def _one_line(message: object) -> str:
    return " ".join(str(message).split())
