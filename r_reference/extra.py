"""Cases that need MLmetrics, which the main R environment cannot hold.

To record them, create environment-extra.yml and, inside it, run `python -m r_reference.extra`.
"""

import json
from pathlib import Path

from r_reference.cases.metrics import OF_TWO_CLASSES, SCORED, in_train, summary_case

RECORDING = Path(__file__).with_suffix(".json")

CASES = [
    *(summary_case("prSummary", data) for data in OF_TWO_CLASSES),
    *(summary_case("multiClassSummary", data) for data in SCORED),
    in_train("knn", "numeric2", "prSummary", "AUC"),
    in_train("rpart", "mixed2", "prSummary", "F", resampling="boot"),
    in_train("lda", "numeric2", "multiClassSummary", "logLoss"),
    in_train("knn", "mixed5", "multiClassSummary", "prAUC"),
]

if __name__ == "__main__":
    lines = [f"{json.dumps(case.name)}: {json.dumps(case.run_r(), separators=(',', ':'))}" for case in CASES]
    RECORDING.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
