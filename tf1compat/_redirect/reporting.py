"""What the user reads: tracebacks without our frames and with a hint, and no deprecation noise."""

import sys
import types
import warnings
from typing import Any, Optional

from tf1compat import _neighbours, _old_keras, _patches
from tf1compat._redirect import old_libraries, settings, sources

_MACHINERY = ("tf1compat._old_keras.loading", "tf1compat._redirect", "tf1compat.v1._")
_DEPRECATION_PHRASES = ("is deprecated", "are deprecated", "contrib module will not be included")


def _is_machinery(frame: types.FrameType) -> bool:
    name = str(frame.f_globals.get("__name__"))
    is_importlib = name == "importlib" or name.startswith(("importlib._bootstrap", "_frozen_importlib"))
    is_runpy = name == "runpy" and sources.adopted_main is not None
    return is_importlib or is_runpy or name.startswith(_MACHINERY) or frame.f_code.co_filename == sources.__file__


def _without_machinery(traceback: Optional[types.TracebackType]) -> Optional[types.TracebackType]:
    kept = []
    while traceback is not None:
        if not _is_machinery(traceback.tb_frame):
            kept.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(kept):
        traceback = types.TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback


def print_hint(error: BaseException, in_notebook: bool = False) -> None:
    hint = _neighbours.hint(error)
    if isinstance(error, Exception):
        hint = old_libraries.hint(error, hint, in_notebook)
    if hint:
        print(f"tf1compat: {hint}", file=sys.stderr)


def say_that_keras_is_imitated() -> None:
    print(
        "tf1compat: stand-alone Keras is not installed, so `import keras` gives an imitation, whose numbers differ. "
        f"For the real one, run: {_old_keras.SETUP_COMMAND}",
        file=sys.stderr,
    )


def _is_worth_logging(record: Any) -> bool:
    if record.levelname != "WARNING" or (settings.active and settings.active.show_deprecations):
        return True
    text = str(record.msg)
    return not (text.startswith(("From ", "\n")) and any(phrase in text for phrase in _DEPRECATION_PHRASES))


def silence_deprecations() -> None:
    import logging

    _patches.record("deprecation notices")
    logging.getLogger("tensorflow").addFilter(_is_worth_logging)
    if not (settings.active and settings.active.show_deprecations):
        warnings.filterwarnings("ignore", r"(?s)`(tf|layer)\..* (is deprecated|will be removed)")
        warnings.filterwarnings("ignore", "pkg_resources is deprecated")
        warnings.filterwarnings("ignore", r"(?s).*deprecated", module=r"(tensorflow|tensorflow_core|tf_keras|keras)\.")


def install() -> None:
    plain_hook = sys.excepthook

    def report(kind: Any, error: BaseException, traceback: Optional[types.TracebackType]) -> None:
        traceback = _without_machinery(traceback)
        plain_hook(kind, error.with_traceback(traceback), traceback)
        print_hint(error)

    _patches.replace("excepthook", sys, "excepthook", report)
