"""`tf1compat run --replay`."""

import os

from tf1compat._compare import record
from tf1compat._redirect import settings


def prepare(path: str, wanted: settings.Settings) -> settings.Settings:
    """The settings under which a script gets the recorded run's op seeds, and its seed for Python and NumPy."""
    plugin = "tf1compat._compare.replay:start", os.path.abspath(path)
    return wanted._replace(seed=record.read_header(path)["seed"], plugins=[*wanted.plugins, plugin])
