"""Which of the launcher's flags a repository needs."""

import re
from pathlib import Path
from typing import Collection, Dict, Sequence, Tuple

from packaging.version import Version

from tf1compat._catalog import packages, releases
from tf1compat._scan import files
from tf1compat._setup import inspection
from tf1compat._setup.environment import Environment
from tf1compat._setup.index import Pins

_CALLS_PRINT = re.compile(rb"(?m)^[ \t]*print\(")
_IS_TENSORFLOW_CODE = "it is TensorFlow 1 code"


def _looks_like_python3(path: str) -> bool:
    try:
        source = files.read(path)
    except files.UnreadableError:
        return False
    return b"print_function" not in source and bool(_CALLS_PRINT.search(source))


def is_python2(folder: Path, python2_files: Sequence[str]) -> Tuple[bool, str]:
    """The flag changes what `/` means in every file, so a stray old script must not set it. With the reason."""
    if not python2_files:
        return False, ""
    others = [path for path in files.find([str(folder)])[0] if path.endswith(".py") and path not in python2_files]
    newer = sum(map(_looks_like_python3, others))
    first = Path(python2_files[0]).relative_to(folder).as_posix()
    found = f"Python 2 syntax in {first}" + (f" and {len(python2_files) - 1} more" if python2_files[1:] else "")
    if len(python2_files) > newer:
        return True, found
    return False, f"There is {found}, but as many files or more look like Python 3. To run those, add --python2."


def known_includes(pins: Pins, libraries: Collection[str]) -> Dict[str, str]:
    """The modules to treat as the user's code, and why, as far as can be told before installing."""
    found, numpy = {}, Version(pins["numpy"]).release
    for module, name in packages.PROVIDERS.items():
        if name in libraries and name in pins:
            found[module.partition(".")[0]] = _IS_TENSORFLOW_CODE
        elif name in pins and releases.needs_repairs(module, Version(pins[name]).release, numpy):
            found[module] = "it uses names that Python or NumPy has removed"
    return found


def tensorflow_libraries(
    environment: Environment, neighbours: Collection[str], imported: Collection[str]
) -> Dict[str, str]:
    held = inspection.holders(environment)
    tops = [top for top in imported if held.get(top) in neighbours]
    return {top: _IS_TENSORFLOW_CODE for top in tops if inspection.is_tensorflow_code(environment, top)}
