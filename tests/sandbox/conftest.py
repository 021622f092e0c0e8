import shutil
import tempfile
from pathlib import Path

import pytest

from tests.sandbox.kit import trial_or_skip


@pytest.fixture(params=["overlay", "overlay-nobody", "hooks", "hooks-nobody"])
def trial(request):
    mode, _, user = request.param.partition("-")
    return trial_or_skip(mode, bool(user))


@pytest.fixture
def folder():
    """Unlike `tmp_path`, one that any user can reach. It lies in a folder of ours, as a home lies in root's."""
    outer = Path(tempfile.mkdtemp()).resolve()
    outer.chmod(0o755)
    (outer / "a, b:c").mkdir()
    yield outer / "a, b:c"
    shutil.rmtree(outer)
