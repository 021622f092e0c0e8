"""The survey of scripts/survey_drift.py notices each kind of difference that it is made for."""

import importlib

import pytest

from tests.support import ROOT


@pytest.fixture
def survey(monkeypatch):
    monkeypatch.syspath_prepend(str(ROOT / "scripts"))
    return importlib.import_module("survey_drift")


@pytest.mark.parametrize(
    "old, new, kind",
    [
        ("T(2, 3) * 2", "T(2, 3) + T(2, 3)", None),
        ("T(2, 3)", "T(2, 3) + 0.01", "value"),
        ("T(2, 3)", "tf.cast(T(2, 3), tf.float64)", "dtype"),
        ("T(2, 3)", "unknown(T(2, 3))", "static shape"),
        ("unknown(T(2, 3))", "T(2, 3)", "knows more of a static shape"),
        ("T(2, 3)", "[T(2, 3), T(2, 3)]", "structure"),
        ("T(2, 3)", "tf.check_numerics(T(2, 3) / 0, '')", "raises where 1.15 worked"),
        ("T(2, 3)", "tf.random_shuffle(T(2, 3))", "state"),
        ("T(2, 3) + T(4)", "T(2, 3)", "works where 1.15 raised"),
    ],
)
def test_outcomes_are_judged(tf1, survey, old, new, kind):
    calls = importlib.import_module("drift_survey.calls")
    assert survey.verdicts.judge(old, calls.outcome(tf1, old), calls.outcome(tf1, new)) == kind


def test_calls_are_made_up_from_a_signature(tf1, survey):
    made = importlib.import_module("drift_survey.calls").invent(tf1, "expand_dims", ["input", "axis", "name=None"])
    assert {f"tf.expand_dims(input=T(2, 3), axis={axis})" for axis in ("1", "1.0", "tf.Dimension(1)")} <= set(made)


def test_only_what_is_listed_is_explained(survey):
    call = "tf.rint(x=T(2, 3, dtype='float16'))"
    assert survey.fate_of("rint", "raises where 1.15 worked", call) == survey.KNOWN
    assert survey.fate_of("rint", "value", call) == survey.UNEXPLAINED
    assert survey.fate_of("truncatediv", "value", "tf.truncatediv(x=T(3), y=T(3))") == survey.IN_CATALOG
