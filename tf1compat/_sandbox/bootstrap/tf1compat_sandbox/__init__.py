"""The sandbox, from the inside. It runs in the reference interpreter too, which may be Python 2."""


def install(folder):
    # type: (str) -> None
    from . import files, library_hooks, programs, python_hooks

    files.rules.load(folder)
    python_hooks.install()
    programs.install()
    library_hooks.install()
