"""Growth with the number of rows, and a million predictions."""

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
    seed = options.seed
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
