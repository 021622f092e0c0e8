"""Keeps a failure of our hooks from passing for the script's. This runs in the reference interpreter too."""

import os
import sys
import threading
import traceback

MYPY = False
if MYPY:
    from typing import Any, Callable  # noqa: F401

#: In a run's folder: the traceback.
FILE = "our-failure"
_thread = threading.local()


def the_scripts(function):
    # type: (Callable[..., Any]) -> Callable[..., Any]
    """What `function` raises is the script's to handle, even where it passes through code of ours."""

    def call(*arguments):
        # type: (*Any) -> Any
        try:
            return function(*arguments)
        except Exception as error:
            _thread.passing = id(error)
            raise

    return call


def ours(folder, function):
    # type: (str, Callable[..., Any]) -> Callable[..., Any]
    """Anything else that `function` raises ends the process, before the script can catch it and go on unwatched."""

    def call(*arguments):
        # type: (*Any) -> Any
        _thread.passing = None
        try:
            return function(*arguments)
        except Exception as error:
            if id(error) == _thread.passing:
                raise
            try:
                with open(os.path.join(folder, FILE), "w") as file:
                    traceback.print_exc(file=file)
                sys.stdout.flush()
            finally:
                os._exit(1)

    return call
