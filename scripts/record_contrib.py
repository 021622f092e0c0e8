"""Writes into the catalog the modules of 1.15's contrib, with their names and hooks. Run it with 1.15."""

import ast
import collections
import importlib.util
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tf1compat import _catalog  # noqa: E402
from tf1compat._catalog.contrib_files import HOOK  # noqa: E402

TARGET = ROOT / "tf1compat" / "_catalog" / "contrib-1.15.txt"
FUNCTIONS = (ast.FunctionDef, ast.Lambda)


def sources(core):
    """The syntax tree of each module, and the packages among them."""
    trees, packages = {}, set()
    for file in (core / "contrib").rglob("*.py"):
        parts = file.relative_to(core).with_suffix("").parts
        if not parts[-1].endswith("_test"):
            packages.update(".".join(parts[:end]) for end in range(1, len(parts)))
            trees[".".join(part for part in parts if part != "__init__")] = ast.parse(file.read_bytes())
    return {**{package: ast.parse("") for package in packages}, **trees}, packages


def top_level(node):
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (*FUNCTIONS, ast.ClassDef, ast.comprehension)):
            yield from top_level(child)


def defined(tree):
    nodes = list(top_level(tree))
    names = {node.name for node in nodes if isinstance(node, (ast.ClassDef, ast.FunctionDef))}
    names |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return {name for name in names if not name.startswith("__")}


def imported(tree):
    """Each name that an import binds, with its path below `tensorflow` if it has one."""
    return {
        alias.asname or alias.name: f"{getattr(node, 'module', '')}.{alias.name}".replace("tensorflow.", "", 1)
        for node in top_level(tree)
        if isinstance(node, (ast.Import, ast.ImportFrom))
        for alias in node.names
    }


def run_later(tree):
    """The nodes in the bodies of functions, but for a class's name in `super(Name, self)`."""
    bodies = [node.body for node in ast.walk(tree) if isinstance(node, FUNCTIONS)]
    nodes = {
        node for body in bodies for part in (body if isinstance(body, list) else [body]) for node in ast.walk(part)
    }
    supers = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "super"]
    return nodes - {argument for call in supers for argument in call.args}


def hooks(trees, packages):
    found = collections.defaultdict(set)
    for module, tree in trees.items():
        imports = imported(tree)
        known = defined(tree) | set(imports)
        for node in run_later(tree):
            if isinstance(node, ast.Name) and node.id in known:
                found[module].add(node.id)
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                owner = imports.get(node.value.id)
                # Scripts replace the public names of a package for their own use.
                if owner in trees and (owner not in packages or node.attr.startswith("_")):
                    found[owner].add(node.attr)
    return found


def is_served(module):
    """Whether any of the module's code has a counterpart that can run."""
    parent, _, name = module.rpartition(".")
    entry = _catalog.members(parent).get(name)
    return bool(_catalog.members(module) or (entry and not entry.is_unsupported))


def lines(core):
    trees, packages = sources(core)
    served = {module: tree for module, tree in trees.items() if is_served(module)}
    found = hooks(served, packages)
    for module in sorted(trees):
        names = defined(trees[module]) | found[module] if _catalog.members(module) else ()
        marked = [HOOK * (name in found[module]) + name for name in sorted(names) if not name.startswith("__")]
        yield " ".join([module.partition(".")[2] or ".", *marked]) + "\n"


if __name__ == "__main__":
    spec = importlib.util.find_spec("tensorflow_core")
    assert spec and (Path(spec.origin).parent / "contrib").is_dir(), "run this with TensorFlow 1.15"
    TARGET.write_text("".join(lines(Path(spec.origin).parent)))
