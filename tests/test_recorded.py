"""rstack against R's recorded outputs. No R is needed."""

import pytest

from r_reference.case import cases_of, recording_of, topics

RECORDED = [(topic, case) for topic in topics() for case in cases_of(topic) if not case.live_only]


@pytest.mark.parametrize(
    ("topic", "case"), RECORDED, ids=[f"{topic}: {case.name}" for topic, case in RECORDED]
)
def test_matches_the_recording(topic, case):
    mismatches = case.mismatches(case.run_python(), recording_of(topic)[case.name])
    assert not mismatches, "\n".join(mismatches[:8])


@pytest.mark.parametrize("topic", topics())
def test_each_case_has_a_recording_of_its_own(topic):
    assert list(recording_of(topic)) == [case.name for case in cases_of(topic) if not case.live_only]
