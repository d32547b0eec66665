"""caret's helpers and prediction, beside R."""

import rstack as rs
from benchmarks.timing import generated, print_header, print_row, r_seconds, seconds

_FITS = """
x <- data[1:20]; y <- data$y; guess <- rev(y); control <- trainControl("cv", 5); small <- head(data, 1000)
fits <- lapply(c(lda = "lda", rpart = "rpart", knn = "knn"), function(method) {
  set.seed(1); train(y ~ ., small, method = method, trControl = control)
})
"""


def _jobs(data):
    x, y, one = data.iloc[:, :20], data["y"], data.head(1)
    guess, control = y[::-1].reset_index(drop=True), rs.trainControl("cv", 5)
    fits = {
        name: rs.train("y ~ .", data.head(1000), name, trControl=control, seed=1)
        for name in ("lda", "rpart", "knn")
    }
    holes = x.assign(x0=x["x0"].mask(x.index % 20 == 0))
    steps = [["center", "scale"], ["YeoJohnson"], ["pca"], ["nzv", "corr"], ["range", "spatialSign"]]
    return {
        "createDataPartition(y, p = 0.8)": lambda: rs.createDataPartition(y, p=0.8),
        "createFolds(y)": lambda: rs.createFolds(y),
        "model.matrix(y ~ ., data)": lambda: rs.model_matrix("y ~ .", data),
        "model.matrix(y ~ x0 * f0 + poly(x1, 3), data)": lambda: rs.model_matrix(
            "y ~ x0 * f0 + poly(x1, 3)", data
        ),
        "predict(dummyVars(~ ., data), data)": lambda: rs.dummyVars("~ .", data).predict(data),
        **{
            f"predict(preProcess(x, c({str(names)[1:-1]})), x)": lambda names=names: rs.preProcess(
                x, names
            ).predict(x)
            for names in steps
        },
        "predict(preProcess(holes, 'knnImpute'), holes)": lambda: rs.preProcess(holes, "knnImpute").predict(
            holes
        ),
        "nearZeroVar(x)": lambda: rs.nearZeroVar(x),
        "findCorrelation(cor(x), 0.2)": lambda: rs.findCorrelation(x.corr(), 0.2),
        "findLinearCombos(x)": lambda: rs.findLinearCombos(x),
        "confusionMatrix(guess, y)": lambda: rs.confusionMatrix(guess, y),
        "postResample(x$x0, x$x1)": lambda: rs.postResample(x["x0"], x["x1"]),
        "summary(diff(resamples(fits)))": lambda: rs.resamples(fits).diff().summary(),
        "varImp(fits$rpart)": lambda: rs.varImp(fits["rpart"]),
        "varImp(fits$knn)": lambda: rs.varImp(fits["knn"]),
        "predict(fits$lda, one)": lambda: fits["lda"].predict(one),
        **{f"predict(fits${name}, data)": lambda fit=fit: fit.predict(data) for name, fit in fits.items()},
    }


def run(options):
    sizes = (200, 10_000)
    tables = [generated(rows, 20, options.seed, factors=2) for rows in sizes]
    columns = [text for rows in sizes for text in (f"{rows:,} rows, ms", "× R")]
    print_header("Helpers and prediction, 20 numbers and 2 factors", "call in R", *columns)
    jobs = [_jobs(data) for data in tables]
    setup = "one <- data[1, ]; holes <- data[1:20]; holes$x0[seq(1, nrow(data), 20)] <- NA;"
    for code in jobs[0]:
        cells = []
        for data, ours in zip(tables, jobs, strict=True):
            ours[code]()  # loads what it needs
            mine = seconds(ours[code])
            fits = _FITS if "fits" in code else _FITS.split("fits")[0]
            cells += [1000 * mine, r_seconds(code, {"data": data}, setup + fits) / mine]
        print_row(f"`{code}`", *cells)
