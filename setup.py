import sysconfig
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent


def tensorflow_requirement():
    """Nothing where TensorFlow is installed under another name, whose files pip would overwrite."""
    # Build isolation hides the target's packages from sys.path, but not from the file system.
    folders = {Path(sysconfig.get_path(kind)) for kind in ("purelib", "platlib")}
    installed = {info.name.split("-")[0].lower() for folder in folders for info in folder.glob("*.*-info")}
    provided = any((folder / "tensorflow" / "__init__.py").exists() for folder in folders)
    return [] if provided and "tensorflow" not in installed else ["tensorflow>=1.15"]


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
    install_requires=[*tensorflow_requirement(), "fissix", "rich", "six", "tensorflow-estimator", "tf-slim"],
    extras_require={
        "keras": ["tf-keras"],
        "scipy": ["pillow", "scipy"],
        "examples": ["matplotlib", "scikit-learn"],
        "test": ["hypothesis", "mock", "pillow", "pytest", "scipy"],
    },
    entry_points={
        "console_scripts": ["tf1compat = tf1compat._cli:main"],
        "pytest11": ["tf1compat = tf1compat._redirect.pytest_plugin"],
    },
)
