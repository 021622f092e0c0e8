"""Starts the redirect in a launched process and its children. Any Python may get here, Python 2 too."""

import os
import sys


def _start():
    # type: () -> None
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)
        if sys.version_info >= (3, 7) and "TF1COMPAT_SETTINGS" in os.environ:
            _redirect(os.path.dirname(os.path.dirname(folder)))


def _redirect(package):
    # type: (str) -> None
    import importlib.util

    if "tf1compat" not in sys.modules:
        # By location: a checkout that was found through the working directory is not on this process's path.
        spec = importlib.util.spec_from_file_location("tf1compat", os.path.join(package, "__init__.py"))
        assert spec and spec.loader
        sys.modules["tf1compat"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["tf1compat"])
    importlib.import_module("tf1compat._redirect").resume()


_start()
