"""Sets up a virtual environment in .venv, then trains the demo or runs the tests in it.

Usage: quickstart.py (demo | test) [arguments for the demo or for pytest]
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PYTHON = str(HOME / ("Scripts" if os.name == "nt" else "bin") / "python")
JOBS = {
    "demo": [str(ROOT / "examples" / "digits.py")],
    # Small chunks spread the slow tests over both workers.
    "test": ["-m", "pytest", "-q", "--numprocesses=2", "--maxschedchunk=4"],
}


def set_up():
    stamp = HOME / "set-up-for"
    wanted = hashlib.sha256((ROOT / "setup.py").read_bytes() + os.fsencode(ROOT) + sys.version.encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing TensorFlow and tf1compat into {HOME}. This takes a few minutes, once.", flush=True)
    venv.create(HOME, with_pip=True)
    # TensorFlow's last releases for Python 3.7 and 3.8 need an up-to-date pip to be found.
    first = [["--upgrade", "pip"]] if sys.version_info < (3, 9) else []
    if (sys.platform, platform.machine()) == ("linux", "x86_64") and not shutil.which("nvidia-smi"):
        # Less than half the download, where there is no GPU to use the rest.
        first.append(["tensorflow-cpu", "numpy<2.6"])
    for packages in (*first, ["--editable", f"{ROOT}[examples,test]"]):
        if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", *packages]):
            sys.exit("The installation failed. If pip found no TensorFlow, try a Python from 3.10 to 3.13.")
    subprocess.check_call([PYTHON, "-m", "tf1compat", "setup", "--keras-only"], stdout=subprocess.DEVNULL)
    stamp.write_text(wanted)


if __name__ == "__main__":
    if sys.argv[1:2] not in (["demo"], ["test"]):
        sys.exit(__doc__)
    os.environ["TF1COMPAT_KERAS"] = str(HOME / "old-keras")
    set_up()
    # Only what is imported gets compiled. Were that not kept, each import of TensorFlow would take three times as long.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.exit(subprocess.call([PYTHON, *JOBS[sys.argv[1]], *sys.argv[2:]], cwd=ROOT))
