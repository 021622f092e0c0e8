import re
import runpy
import site
import sys
import sysconfig
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
OURS = runpy.run_path(str(HERE / "tf1compat" / "_setup" / "requirements.py"))
OTHER_BUILDS = re.compile(
    r"(tensorflow_(aarch64|cpu|cpu_aws|directml|gpu|intel|macos|rocm|tpu)"
    r"|(intel|nvidia)_tensorflow(_avx512)?|tf_nightly(_cpu|_gpu|_intel|_macos)?)-",
    re.IGNORECASE,
)


def tensorflow_requirement():
    """Nothing where TensorFlow is installed under another name, whose files pip would overwrite."""
    # Build isolation hides the target's packages from sys.path, but not from the file system.
    folders = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib"), *inherited_folders()]
    installed = (info.name for folder in folders for info in Path(folder).glob("*-info"))
    return [] if any(OTHER_BUILDS.match(name) for name in installed) else ["tensorflow>=1.15"]


def inherited_folders():
    """Where else this interpreter finds packages: the user's folder, and the base of an open virtual environment."""
    configuration = Path(sys.prefix) / "pyvenv.cfg"
    if configuration.exists() and not re.search(r"system-site-packages\s*=\s*true", configuration.read_text()):
        return []
    return [site.getusersitepackages(), *site.getsitepackages([sys.base_prefix])]


setup(
    name="tf1compat",
    version="0.1.0",
    description="Run TensorFlow 1 training code on every TensorFlow from 1.15 to the newest",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.7",
    packages=find_packages(include=["tf1compat", "tf1compat.*"]),
    package_data={"": ["py.typed", "*.txt", "*.html"]},
    install_requires=[*tensorflow_requirement(), *OURS["REQUIRED"]],
    extras_require={
        "keras": ["tf-keras"],
        "onnx": ["onnxruntime", "tf2onnx"],
        "scipy": ["pillow", "scipy"],
        "examples": ["matplotlib", "rich", "scikit-learn"],
        "test": [
            *["hypothesis", "mock", "pillow", "pytest", "pytest-xdist", "scipy", "setuptools", "wheel"],
            *[f'{name}; python_version >= "3.11"' for name in ("ipython", "pandas", "scikit-learn")],
        ],
    },
    entry_points=OURS["ENTRY_POINTS"],
)
