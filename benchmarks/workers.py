"""What a second worker gives."""

import rstack as rs
from benchmarks.timing import generated, print_header, print_row, seconds


def run(options):
    seed = options.seed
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
    rs.stack("y ~ .", small)  # loads the compiled code
    print_header("Workers", "job", "one, s", "speed-up with two")
    for name, job in jobs.items():
        one, two = (seconds(lambda n=n, job=job: job(n)) for n in (1, 2))
        print_row(name, one, one / two)
