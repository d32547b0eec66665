import io
import os
import signal
import sys
import time
from pathlib import Path

import joblib
import pandas as pd
import pytest

import rstack as rs
from rstack.tuning import progress


def run(n_jobs, **settings):
    control = rs.trainControl("cv", 8, classProbs=True, savePredictions=True, **settings)
    return rs.train("Class ~ .", rs.data("breast_cancer"), "knn", trControl=control, seed=3, n_jobs=n_jobs)


@pytest.mark.parametrize("back_end", ["threading", "loky"])
def test_results_do_not_depend_on_the_workers(back_end):
    with joblib.parallel_config(back_end):
        pd.testing.assert_frame_equal(run(2).pred, run(1).pred, check_exact=True)


def test_stacks_do_not_depend_on_the_workers(iris):
    learners = ["knn", "nb", "rpart"]
    stacks = [rs.stack("Species ~ .", iris, methodList=learners, seed=1, n_jobs=n) for n in (1, 2)]
    pd.testing.assert_frame_equal(*(stack.predict(iris, type="prob") for stack in stacks), check_exact=True)
    tables = [
        rs.compare_combiners("Species ~ .", iris, methodList=learners, seed=1, n_jobs=n) for n in (1, 2)
    ]
    pd.testing.assert_frame_equal(*(table.results for table in tables), check_exact=True)


def test_each_process_is_sent_the_data_once(tmp_path):
    class Summary:
        def __call__(self, data, lev, model):
            return {"Accuracy": (data["obs"] == data["pred"]).mean()}

        def __reduce__(self):
            with (tmp_path / "sent").open("a") as log:
                log.write(".")
            return Summary, ()

    with joblib.parallel_config("loky"):
        run(2, summaryFunction=Summary())
    assert (tmp_path / "sent").read_text() == ".."


def test_a_cluster_gives_the_same_result_although_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    home, calls = os.getpid(), tmp_path / "calls"

    def summary(data, lev, model):
        if os.getpid() != home:
            with calls.open("a") as log:
                log.write(".")
            if calls.stat().st_size > 9 and not Path(tmp_path / "killed").exists():
                Path(tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return {"Accuracy": (data["obs"] == data["pred"]).mean()}

    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster), joblib.parallel_config("dask"):
        fit = run(-1, summaryFunction=summary)
    assert (tmp_path / "killed").exists()
    expected = run(1, summaryFunction=summary)
    pd.testing.assert_frame_equal(fit.results, expected.results, check_exact=True)
    pd.testing.assert_frame_equal(fit.pred, expected.pred, check_exact=True)


@pytest.mark.parametrize(
    ("terminal", "seconds", "shown"), [(True, 0, True), (False, 0, False), (True, 60, False)]
)
def test_a_bar_shows_only_on_long_work_in_a_terminal(monkeypatch, terminal, seconds, shown):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "SECONDS_BEFORE_SHOWING", seconds)
    slow = (time.sleep(0.02) or number for number in range(3))
    assert list(progress.tracked(slow, 3, "work")) == [0, 1, 2]
    assert ("work" in screen.getvalue()) == shown
