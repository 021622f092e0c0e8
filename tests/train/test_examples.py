import re

import pytest

from tests.support import ROOT, WITH_KERAS, python

pytestmark = pytest.mark.process


def test_digits_resumes_and_reaches_97_percent(tmp_path):
    pytest.importorskip("sklearn")
    pytest.importorskip("matplotlib")
    pytest.importorskip("rich")
    script = ROOT / "examples" / "digits.py"
    assert python(script, "--epochs", 2, cwd=str(tmp_path)).returncode == 0
    result = python(script, "--epochs", 12, cwd=str(tmp_path))
    assert "after epoch 2." in result.stdout and "Reset the optimizer" in result.stdout, result.stderr
    assert float(re.search(r"accuracy: ([\d.]+)%", result.stdout).group(1)) >= 97
    assert (tmp_path / "runs" / "digits" / "digits.png").read_bytes().startswith(b"\x89PNG")


def test_the_and_mask_ignores_the_shortcut():
    result = python(ROOT / "examples" / "and_mask.py", env=WITH_KERAS)
    scores = re.findall(r"(mean gradient|AND-mask): (\d+)%", result.stdout)
    assert result.returncode == 0 and len(scores) >= 2, result.stderr
    assert all(int(score) > 90 if rule == "AND-mask" else int(score) < 50 for rule, score in scores), scores
