"""The code's date decides what a changed default means. The old results are in recorded/snippets/dated.json."""

import numpy as np
import pytest

from tests.neighbours.support import launch, load
from tf1compat._neighbours import era

RESIZE = """
from PIL import Image
print(Image.frombytes("L", (4, 1), bytes([0, 200, 0, 200])).resize((2, 1)).tobytes() == bytes([200, 200]))
"""


@pytest.mark.process
@pytest.mark.parametrize("date, takes_nearest", [("2020-01-01", True), ("2020-01-02", False)])
def test_the_date_comes_from_the_projects_file(tmp_path, date, takes_nearest):
    (tmp_path / "tf1compat.toml").write_text(f"version = 1\n[environment]\nas_of = {date}\n")
    (tmp_path / "script.py").write_text(RESIZE)
    result = launch(tmp_path / "script.py")
    assert result.stdout == f"{takes_nearest}\n", result.stderr


@pytest.mark.process
def test_a_date_in_quotes_is_refused(tmp_path):
    (tmp_path / "tf1compat.toml").write_text('version = 1\n[environment]\nas_of = "May"\n')
    (tmp_path / "script.py").write_text(RESIZE)
    assert "needs a date without quotes" in launch(tmp_path / "script.py").stderr


@pytest.mark.parametrize("date", ["", "2019-12-03"])
def test_later_or_undated_code_has_todays_defaults(monkeypatch, date):
    monkeypatch.setattr(era, "date", date)
    assert load("numpy").linspace(np.zeros(1), 1, 3).shape == (3, 1)
    real = pytest.importorskip("sklearn.svm")
    assert load("sklearn.svm").SVC().gamma == real.SVC().gamma
