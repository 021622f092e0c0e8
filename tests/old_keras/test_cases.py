"""Whole scripts for stand-alone Keras, against what Keras 2.2.4 printed on TensorFlow 1.15.5."""

import pytest

from tests import test_cases as whole_scripts
from tests.old_keras.support import needs_real_keras
from tests.support import ROOT

pytestmark = [needs_real_keras, whole_scripts.pytestmark]
server = whole_scripts.server


@pytest.mark.parametrize("case", sorted((ROOT / "tests" / "cases" / "keras").glob("*.py")), ids=lambda case: case.stem)
def test_case(server, case, tmp_path):
    if "sklearn" in case.stem:
        pytest.importorskip("sklearn")
    whole_scripts.test_case(server, case, tmp_path)
