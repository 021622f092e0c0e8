import json
import math
import tracemalloc
from html.parser import HTMLParser

import numpy as np
import pytest

from tf1compat._compare import distance, judge, page, wording


def line(step, error, name="w", kind="variable"):
    return {
        **{"step": step, "kind": kind, "name": name, "dtype": "float32", "is_change": kind == "variable" and step > 0},
        **{"error": [error, error], "scale": [1.0, 1.0], "largest": error, "index": [], "reference": 0, "here": error},
    }


def series(*errors, **options):
    return [line(step, float(error), **options) for step, error in enumerate(errors, 1)]


@pytest.fixture
def judged(tmp_path):
    def run(here, repeat=(), nudged=(), steps=5):
        for name, lines in (("here", here), ("repeat", repeat), ("nudged", nudged)):
            with (tmp_path / name).open("w") as file:
                file.writelines(json.dumps(one) + "\n" for one in lines)
        return judge.judge(tmp_path / "here", tmp_path / "repeat", [tmp_path / "nudged"], steps)

    return run


def outcome(report):
    first = report["first_difference"]
    return first and (first["step"], first["variable"]) or report["verdict"]


@pytest.mark.parametrize(
    "here, repeat, nudged, expected",
    [
        pytest.param([1e-6] * 5, [0] * 5, [0] * 5, "match", id="rounding"),
        pytest.param([0, 0, 1e-3, 0, 0], [0] * 5, [1e-6] * 5, (3, "w"), id="one step"),
        pytest.param([1.5] * 5, [0] * 5, [1.2] * 5, "match", id="a bias before batch norm"),
        pytest.param([12], [0], [1], "match", id="the square of its gradient"),
        pytest.param([0, 0.01, 0, 0, 0], [0] * 5, [0, 0, 0, 0.01, 0], "match", id="a tie at another step"),
        pytest.param([1e-3] * 5, [0] * 5, [0, 0, 0, 0.01, 0], (1, "w"), id="a tie hides no steady drift"),
        pytest.param([0.5] * 5, [0.02] * 5, [0.02] * 5, "not repeatable", id="randomness"),
        pytest.param([0.5] * 5, [0.002] * 5, [0.002] * 5, (1, "w"), id="far beyond randomness"),
        pytest.param([0, math.inf], [0, 0], [0, 0], (2, "w"), id="NaN here"),
    ],
)
def test_verdicts(judged, here, repeat, nudged, expected):
    assert outcome(judged(series(*here), series(*repeat), series(*nudged))) == expected


def test_a_steady_error_that_only_the_noise_excuses_is_told(judged):
    here = series(1e-3, 2e-3, 1e-3) + series(0, 1e-3, 0, name="tie") + series(1, 1, 1, name="bias")
    nudged = series(0.01, 0.01, 0.01) + series(0.01, 0.01, 0.01, name="tie") + series(1, 1, 1, name="bias")
    here, nudged = (sorted(lines, key=lambda one: one["step"]) for lines in (here, nudged))
    report = judged(here, nudged=nudged)
    assert report["verdict"] == "match" and report["noise"]["within_noise"] == {"w": 2e-3}
    notes = wording.notes({**report, "reference": {"tensorflow": "1.15.5"}, "remarks": []})
    assert any("by up to 0.002 relatively: w." in note for note in notes)


def test_the_earliest_step_and_the_cause_come_first(judged):
    here = [line(1, 0.0), line(2, 1.0, "loss", "fetch"), line(2, 1.0, "b"), line(3, 1.0)]
    assert [one["variable"] for one in judged(here)["differences"]] == ["b", "loss", "w"]


def test_feeds_count_only_where_the_reference_repeats_them(judged):
    fed = series(1, 1, name="x", kind="input")
    assert outcome(judged(fed)) == (1, "x")
    report = judged(fed, repeat=fed)
    assert outcome(report) == "match" and report["noise"]["replaced"][0]["variable"] == "x"


def test_a_random_fetch_does_not_excuse_a_variable(judged):
    clock = series(1, name="clock", kind="fetch")
    assert outcome(judged(clock + series(0.1), repeat=clock)) == (1, "w")


def test_a_random_fetch_leaves_a_match_only_if_nothing_else_is_in_doubt(judged):
    clock = series(1, name="clock", kind="fetch")
    assert outcome(judged(clock + series(0), repeat=clock)) == "match"
    assert outcome(judged(clock + series(0.5, name="accuracy", kind="fetch"), repeat=clock)) == "not repeatable"


def test_memory_does_not_grow_with_the_steps(judged):
    def peak(steps):
        tracemalloc.start()
        judged(*((line(step, 1e-6) for step in range(steps)) for _ in range(3)), steps=steps)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(4000) < 1.5 * peak(400)


@pytest.fixture
def measure(tmp_path):
    def run(own, recorded, base=None, direction=0):
        (tmp_path / "values").write_bytes(recorded.tobytes() + (b"" if base is None else base.tobytes()))
        entry = {"dtype": recorded.dtype.name, "shape": list(recorded.shape), "offset": 0}
        origin = None if base is None else {**entry, "offset": recorded.nbytes}
        return distance.Values(str(tmp_path / "values")).distance(own, entry, origin, direction)

    return run


def test_one_element_among_many_is_found(measure):
    base = np.random.RandomState(0).randn(700, 1000).astype("float32")
    recorded = base + np.float32(0.5)
    own = np.nextafter(recorded, np.float32(9))
    assert measure(own, recorded, base)["error"] == [0, 0]
    own[600, 3] += 0.25
    found = measure(own, recorded, base)
    assert found["index"] == [600, 3] and found["largest"] == pytest.approx(0.25, rel=1e-5)
    assert found["scale"] == pytest.approx([0.5 * math.sqrt(700000), 0.5], rel=1e-5)


def test_the_nudge_itself_is_no_noise(measure):
    base = np.random.RandomState(0).randn(100).astype("float32")
    own = distance.nudged(base, "float32", 1)
    assert np.all((own > base) == (distance.nudged(base, "float32", -1) < base)) and np.all(own != base)
    assert measure(own + np.float32(0.5), base + np.float32(0.5), base, direction=1)["error"] == [0, 0]


@pytest.mark.parametrize(
    "own, recorded, expected",
    [
        ([np.nan, np.inf, 1], [np.nan, np.inf, 1], 0),
        ([np.nan], [1.0], math.inf),
        ([1.0], [np.inf], math.inf),
        ([2**60 + 1], [2**60], 1),
        ([True], [False], 1),
        ([], [], 0),
    ],
)
def test_awkward_values(measure, own, recorded, expected):
    assert measure(np.array(own), np.array(recorded))["error"] == [expected, expected]


def test_the_page_is_self_contained_and_names_stay_text(judged):
    name = '"></code><img src=x onerror=alert(1)><script>$steps'
    losses = [{"step": 1, "kind": "loss", "name": name, "reference": 1.0, "here": math.nan}]
    versions = {"python": "3.7", "tensorflow": name}
    report = judged([*losses, {**line(1, math.inf, name), "where": name}], steps=1)
    report.update(script=[name], reference=versions, here=versions, steps=1, remarks=[name])
    report["first_op"] = {**dict.fromkeys("name type where gradient_of problem note".split(), name), "step": 1}
    report["first_op"]["iteration"] = None
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(page.render(report))
    assert not {"img", "script", "link", "src", "href", "onerror"} & set(tags)
    assert tags.count("polyline") == 2 and "rect" in tags
    assert name in texts and {wording.headline(report), wording.cause(report)[0]} <= set(texts)
