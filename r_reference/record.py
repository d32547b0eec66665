"""Run the cases in R and write its outputs: `python -m r_reference.record [topic ...]`."""

import json
import sys

from r_reference.case import RECORDINGS, cases_of, topics


def record(topic):
    outputs = {case.name: case.run_r() for case in cases_of(topic) if not case.live_only}
    lines = [
        f"{json.dumps(name)}: {json.dumps(output, separators=(',', ':'))}" for name, output in outputs.items()
    ]
    (RECORDINGS / f"{topic}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"{topic}: recorded {len(outputs)} cases")


if __name__ == "__main__":
    for name in sys.argv[1:] or topics():
        record(name)
