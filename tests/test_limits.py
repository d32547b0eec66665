"""Past a limit the refusal comes before the allocation; Ctrl-C ends a long fit; the import stays light."""

import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS, /proc and signals")

CAPPED = """
import resource, numpy as np, pandas as pd, rstack as rs
wide = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 200))).add_prefix("x").assign(y=["a", "b"] * 150)
rs.train("y ~ x1", wide, "knn"), rs.stack, rs.lda, rs.load
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**29,) * 2)
many = np.linspace(0, 1, 5000)
calls = [
    *(lambda door=door, formula=formula: door(formula, wide) for door in (rs.train, rs.stack, rs.lda)
      for formula in ("y ~ .^5", "y ~ " + "x1 + " * 10**5 + "x2", "y ~ " + "(" * 5000 + "x1" + ")" * 5000)),
    lambda: rs.train("y ~ x1", wide, "rda", tuneGrid={"gamma": many, "lambda": many}),
    lambda: rs.train("y ~ x1", wide, "rda", tuneLength=10**5),
    lambda: rs.train("y ~ x1", wide, "gbm", tuneLength=10**5, trControl=rs.trainControl(search="grid")),
    lambda: rs.train("y ~ x1", wide, "svmPoly", tuneLength=10**4),
    lambda: rs.train("y ~ x1", wide, "lda", trControl=rs.trainControl(number=10**9)),
    lambda: rs.train("y ~ x1", wide, "rda", tuneLength=100, trControl=rs.trainControl(number=10**6)),
    lambda: rs.train("y ~ x1", wide, "rda", tuneLength=100, trControl=rs.trainControl("repeatedcv", repeats=10**6)),
    lambda: rs.stack("y ~ x1", wide, trControl=rs.trainControl(number=10**9)),
]
for call in calls:
    try:
        call()
    except rs.RStackError as error:
        print("limit" in str(error))
print(len(calls))
"""

LONG = """
import numpy as np, pandas as pd, rstack as rs
data = pd.DataFrame(np.random.default_rng(0).normal(size=(30_000, 20))).add_prefix("x").assign(y=["a", "b"] * 15_000)
rs.train("y ~ .", data.head(60), {method!r}, trControl=rs.trainControl("cv", 2))
try:
    print("fitting", flush=True)
    rs.train("y ~ .", data, {method!r}, trControl=rs.trainControl(number=200), n_jobs={n_jobs})
except KeyboardInterrupt:
    rs.set_seed(42)
    print(round(rs.runif(1)[0], 8))
"""


def test_refusals_fit_under_a_memory_cap():
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-1500:]
    *answers, count = done.stdout.split()
    assert answers == ["True"] * int(count)


@pytest.mark.parametrize(("method", "n_jobs"), [("rf", 1), ("svmRadial", 1), ("nnet", 1), ("rf", 2)])
def test_ctrl_c_ends_a_long_fit_and_leaves_the_stream_usable(method, n_jobs):
    command = [sys.executable, "-c", LONG.format(method=method, n_jobs=n_jobs)]
    # A shell that starts its jobs in the background hands them an ignored SIGINT.
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == "fitting\n"
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[0] == "0.91480604\n"
        finally:
            process.kill()


def test_importing_loads_no_heavy_library():
    heavy = "{'numba', 'sklearn', 'statsmodels', 'matplotlib', 'rpy2', 'scipy'}"
    script = f"import sys, rstack; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
