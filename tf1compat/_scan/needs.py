"""What a folder of code asks of its environment."""

import os
from typing import Dict, FrozenSet, List, NamedTuple

from tf1compat._scan import installed, survey, verdicts
from tf1compat._scan.files import Unreadable


class Imported(NamedTuple):
    """A top-level name that is neither Python's nor the folder's own."""

    file: str  # the first import that is not optional, or the first of all
    line: int
    #: Each dotted path imported: `from a.b import c` gives "a.b" and "a.b.c", though `c` may be no module.
    modules: FrozenSet[str]
    is_optional: bool


class Needs(NamedTuple):
    imports: Dict[str, Imported]
    #: The scripts and modules that need --python2. A setup.py is never run, and says nothing of the others.
    python2_files: List[str]
    #: As `scan` shows them: "tf.contrib.slim.conv2d", "keras.layers.Dense".
    tensorflow_names: FrozenSet[str]
    unreadable: List[Unreadable]


def needs(folder: str, progress: survey.Progress = lambda done, total: None) -> Needs:
    found = survey.scan([folder], progress)
    imports: Dict[str, Imported] = {}
    for report in found.files:
        for use in sorted(report.imports, key=lambda use: (use.cell, use.line)):
            if (
                use.top in ("", "tf1compat")
                or installed.is_standard(use.top)
                or found.project.owns(report.path, use.top)
            ):
                continue
            modules = frozenset([use.module, *(f"{use.module}.{name}" for name in use.names if name != "*")])
            here = Imported(report.path, use.line, modules, use.is_optional)
            earlier = imports.get(use.top, here)
            first = here if earlier.is_optional and not here.is_optional else earlier
            imports[use.top] = first._replace(modules=earlier.modules | modules)
    python2_files = [
        report.path
        for report in found.files
        if os.path.basename(report.path) != "setup.py"
        and any(verdict.needs_python2_flag for _, _, verdict in report.findings)
    ]
    names = (verdict.name for verdict in found.tally if verdict.area == verdicts.TENSORFLOW)
    return Needs(imports, python2_files, frozenset(filter(_is_dotted, names)), found.unreadable)


def _is_dotted(name: str) -> bool:
    return all(part.isidentifier() for part in name.split("."))
