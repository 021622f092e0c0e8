"""Starts the sandbox and the redirect in a launched process and its children. Any Python may get here, Python 2 too."""

import os
import sys


def _start():
    # type: () -> None
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    package = os.path.dirname(os.path.dirname(folder))
    if "TF1COMPAT_SANDBOX_FOLDER" in os.environ:
        _enter_sandbox(package)
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", str(error).rpartition(" ")[2]) != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)
        if sys.version_info >= (3, 7) and "TF1COMPAT_SETTINGS" in os.environ:
            _redirect(package)


def _enter_sandbox(package):
    # type: (str) -> None
    sys.path.insert(0, os.path.join(package, "_sandbox", "bootstrap"))
    try:
        __import__("tf1compat_sandbox").install(os.environ["TF1COMPAT_SANDBOX_FOLDER"])
    except Exception as error:
        # Python would print this and carry on, with the user's real files.
        sys.stderr.write("tf1compat: the sandbox cannot start: %r\n" % error)
        sys.stderr.flush()
        os._exit(1)
    del sys.path[0]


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
