"""The sandbox, from the inside. It runs in the reference interpreter too, which may be Python 2."""

import json

from . import files, python_hooks, tensorflow_hooks


def install(rules):
    # type: (str) -> None
    files.configure(**json.loads(rules))
    python_hooks.install()
    tensorflow_hooks.install()
