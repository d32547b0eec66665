"""Growth with the number of rows, a million predictions, and a second worker."""

import rstack as rs
from benchmarks.timing import generated, peak_megabytes, print_header, print_row, seconds
from benchmarks.training import CLASSES

_LARGEST = {
    "lda": 10**6,
    "rda": 10**6,
    "nb": 10**6,
    "lm": 10**6,
    "rpart": 10**6,
    "knn": 30_000,
    "svmRadial": 20_000,
}


def run(options):
    _growth(options.seed)
    _workers(options.seed)


def _growth(seed):
    columns = [
        "rows",
        "s",
        "peak MB",
        "time, × a tenth of the rows",
        "memory, the same",
        "predict 1,000,000, s",
    ]
    print_header("Growth, 20 columns, 3 folds", "method", *columns)
    million = generated(10**6, 20, seed + 1)
    for method, rows in _LARGEST.items():
        whole, measured = generated(rows, 20, seed, CLASSES[method]), []
        for data in (whole.head(rows // 10), whole):

            def job(data=data, method=method):
                return rs.train("y ~ .", data, method, trControl=rs.trainControl("cv", 3))

            measured.append((seconds(job), peak_megabytes(job)))
        fit = job(whole.head(1000))
        (small_time, small_peak), (time, peak) = measured
        predicting = seconds(lambda fit=fit: fit.predict(million))
        print_row(method, rows, time, peak, time / small_time, peak / small_peak, predicting)


def _workers(seed):
    small, large, control = generated(150, 4, seed), generated(3000, 20, seed), rs.trainControl("cv")
    jobs = {
        "lda, 150 rows": lambda n: rs.train("y ~ .", small, "lda", trControl=control, n_jobs=n),
        "rf, 3,000 rows": lambda n: rs.train(
            "y ~ .", large, "rf", ntree=50, trControl=rs.trainControl(), n_jobs=n
        ),
        "svmRadial, 3,000 rows": lambda n: rs.train("y ~ .", large, "svmRadial", n_jobs=n),
        "stack, 3,000 rows": lambda n: rs.stack("y ~ .", large, n_jobs=n),
        "compare_combiners, 150 rows": lambda n: rs.compare_combiners("y ~ .", small, n_jobs=n),
    }
    print_header("Workers", "job", "one, s", "speed-up with two")
    for name, job in jobs.items():
        one, two = (seconds(lambda n=n, job=job: job(n)) for n in (1, 2))
        print_row(name, one, one / two)
