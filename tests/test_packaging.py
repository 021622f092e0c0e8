import importlib.util
import os
import shutil
import subprocess
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support import ROOT, python

pytestmark = [pytest.mark.process, pytest.mark.skipif(os.name == "nt", reason="assumes a POSIX virtual environment")]


def build_wheel(folder, installed):
    """Builds the wheel as pip would for an environment that holds the distribution `installed`."""
    source = folder / "source"
    shutil.copytree(ROOT / "tf1compat", source / "tf1compat", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("LICENSE", "README.md", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, source)
    venv.create(folder / "target", symlinks=True)
    (packages,) = folder.glob("target/lib/*/site-packages")
    (packages / f"{installed}.dist-info").mkdir()
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    tools = Path(importlib.util.find_spec("setuptools").origin).parent.parent
    environment = {**os.environ, "PYTHONPATH": str(tools)}
    subprocess.run([folder / "target/bin/python", "-c", build], cwd=source, env=environment, check=True)
    (wheel,) = source.glob("dist/*.whl")
    return zipfile.ZipFile(wheel)


@pytest.mark.parametrize(
    "installed, required",
    [("tensorflow_cpu-2.16.2", False), ("tensorflow_gpu-1.15.5", False), ("tensorflow_estimator-2.15.0", True)],
)
def test_tensorflow_is_required_unless_another_build_is_there(tmp_path, installed, required):
    wheel = build_wheel(tmp_path, installed)
    (metadata,) = [name for name in wheel.namelist() if name.endswith("/METADATA")]
    lines = wheel.read(metadata).decode().splitlines()
    assert any(line.startswith("Requires-Dist: tensorflow") and ">=1.15" in line for line in lines) == required


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    wheel = build_wheel(tmp_path, "six-1.16.0")
    files = [path for path in (ROOT / "tf1compat").rglob("*") if "__pycache__" not in path.parts and path.is_file()]
    assert {path.relative_to(ROOT).as_posix() for path in files} <= set(wheel.namelist())
    wheel.extractall(tmp_path / "unpacked")
    (tmp_path / "main.py").write_text("import tensorflow as tf, tf1compat\nprint(tf.VERSION, tf1compat.__file__)")
    run = python("-m", "tf1compat", "run", "main.py", cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "unpacked")})
    assert run.stdout == f"1.15.5 {tmp_path / 'unpacked' / 'tf1compat' / '__init__.py'}\n", run.stderr
