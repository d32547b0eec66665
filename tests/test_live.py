"""rstack against live R, which also proves the recordings current."""

import pytest

from r_reference.case import cases_of, recording_of, topics

ALL = [(topic, case) for topic in topics() for case in cases_of(topic)]


@pytest.mark.live
@pytest.mark.parametrize(("topic", "case"), ALL, ids=[f"{topic}: {case.name}" for topic, case in ALL])
def test_matches_live_r(topic, case):
    theirs = case.run_r()
    mismatches = case.mismatches(case.run_python(), theirs)
    assert not mismatches, "\n".join(mismatches[:8])
    if not case.live_only:
        stale = case.mismatches(recording_of(topic)[case.name], theirs)
        assert not stale, f"Run `python -m r_reference.record {topic}`.\n" + "\n".join(stale[:8])
