"""`stack` beside caretEnsemble and `StackingClassifier`."""

import os
import subprocess
import tempfile
from pathlib import Path

from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import rstack as rs
from benchmarks.study_peer import stacking_classifier
from benchmarks.timing import generated, peak_megabytes, print_header, print_row, seconds

# caretEnsemble needs R 4.5, so `make bench` builds it an environment of its own.
SECOND_R = Path(__file__).parent.parent / ".renv-stack" / "bin" / "Rscript"
NEIGHBOURS, COMPLEXITIES = [5, 7, 9], [0.001, 0.01, 0.05]

_CARET_ENSEMBLE = f"""
library(caret); library(caretEnsemble)
data <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
once <- function(data) caretStack(method = "multinom", trace = FALSE, tuneGrid = data.frame(decay = 0),
  caretList(y ~ ., data, tuneList = list(
  knn = caretModelSpec("knn", tuneGrid = data.frame(k = c{tuple(NEIGHBOURS)}), preProcess = c("center", "scale")),
  nb = caretModelSpec("naive_bayes", tuneGrid = data.frame(laplace = 0, usekernel = FALSE, adjust = 1)),
  rpart = caretModelSpec("rpart", tuneGrid = data.frame(cp = c{tuple(COMPLEXITIES)})))))
invisible(replicate(2, once(head(data, 150))))
cat(system.time(once(data))[["elapsed"]])
"""


def _ours(data):
    learners = [
        rs.caretModelSpec("knn", tuneGrid={"k": NEIGHBOURS}),
        rs.caretModelSpec("nb", tuneGrid={"fL": 0, "usekernel": False, "adjust": 1}),
        rs.caretModelSpec("rpart", tuneGrid={"cp": COMPLEXITIES}),
    ]
    return lambda: rs.stack("y ~ .", data, learners, "logit", seed=1)


def _searching_stack():
    folds = StratifiedKFold(5, shuffle=True, random_state=1)
    knn = make_pipeline(StandardScaler(), KNeighborsClassifier())
    tree = DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7)
    learners = [
        ("knn", GridSearchCV(knn, {"kneighborsclassifier__n_neighbors": NEIGHBOURS}, cv=folds)),
        ("nb", GaussianNB()),
        ("tree", GridSearchCV(tree, {"ccp_alpha": [cp / 2 for cp in COMPLEXITIES]}, cv=folds)),
    ]
    return StackingClassifier(learners, LogisticRegression(), cv=folds)


def _caret_ensemble_seconds(data):
    if not SECOND_R.exists():
        return float("nan")
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder, "stack.R"), Path(folder, "data.csv")
        script.write_text(_CARET_ENSEMBLE)
        data.to_csv(table, index=False)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("R_")}
        done = subprocess.run([SECOND_R, script, table], capture_output=True, check=True, env=environment)
    return float(done.stdout.split()[-1])


def run(options):
    sets = {
        f"{rows:,} × {p}": generated(rows, p, options.seed)
        for rows, p in ((150, 4), (1000, 20), (10_000, 20))
    }
    columns = ["rstack, ms", "× caretEnsemble", "× StackingClassifier around GridSearchCV", "peak MB"]
    print_header("A stack of tuned knn, nb and rpart under a logit, 5 folds", "data", *columns)
    for name, data in sets.items():
        x, y = data.drop(columns="y").to_numpy(), data["y"].to_numpy()
        ours, peer = seconds(_ours(data)), seconds(lambda x=x, y=y: _searching_stack().fit(x, y))
        print_row(
            name, 1000 * ours, _caret_ensemble_seconds(data) / ours, peer / ours, peak_megabytes(_ours(data))
        )
    print_header("The default stack", "data", "rstack, s", "StackingClassifier, eight untuned, s", "ratio")
    rs.stack("y ~ .", sets["150 × 4"])
    for name, data in list(sets.items())[:2]:
        ours = seconds(lambda data=data: rs.stack("y ~ .", data, seed=1))
        peer = seconds(
            lambda data=data: stacking_classifier(1).fit(data.drop(columns="y"), data["y"].to_numpy())
        )
        print_row(name, ours, peer, ours / peer)
