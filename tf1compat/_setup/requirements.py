"""What tf1compat needs besides TensorFlow. setup.py reads this file without importing the package."""

REQUIRED = [
    "fissix",
    "numpy<2.6",  # TensorFlow 2.22 admits NumPy 2.6 and then fails to import
    "packaging",
    "pyyaml",
    "six",
    "tensorflow-estimator",
    "tf-slim",
    "tomlkit>=0.11",
    'uv>=0.9.8; python_version >= "3.8"',
]
ENTRY_POINTS = {
    "console_scripts": ["tf1compat = tf1compat._cli:main"],
    "pytest11": ["tf1compat = tf1compat._redirect.pytest_plugin"],
}
