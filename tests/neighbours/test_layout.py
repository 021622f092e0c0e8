import ast
from pathlib import Path

from tf1compat import _neighbours

PACKAGE = _neighbours.__name__
FILES = {path.stem: path for path in Path(_neighbours.__file__).parent.glob("*.py")}


def siblings_imported_by(name):
    """Wherever the import stands: one inside a function only hides a circle."""
    paths = []
    for node in ast.walk(ast.parse(FILES[name].read_bytes())):
        if isinstance(node, ast.Import):
            paths += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            paths += [f"{node.module}.{alias.name}" for alias in node.names]
    below = {path.split(".")[2] for path in paths if path.startswith(f"{PACKAGE}.")}
    return {name if name in FILES else "__init__" for name in below}


def test_there_is_no_import_circle():
    left = {name: siblings_imported_by(name) for name in FILES}
    assert "rewrite" in left["source"]
    for _ in FILES:
        left = {name: needed for name, needed in left.items() if not needed.isdisjoint(left)}
    assert left == {}
