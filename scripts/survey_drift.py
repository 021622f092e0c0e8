"""Finds where the view's native names depart from TensorFlow 1.15. Run it on each new release, with that release.

Signatures are compared for every public function and class. Those that build ops, and whose source has changed, are
also called on both sides with the same awkward arguments. A difference is explained by a `differs` row in the catalog,
or by a line of drift_survey/known.txt. Exits with 1 if any is not. docs/upstream.md has the method.
"""

import argparse
import ast
import collections
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
sys.path.insert(0, str(SCRIPTS.parent))

from drift_survey import verdicts  # noqa: E402
from drift_survey.examples import EXAMPLES  # noqa: E402

from tf1compat import _catalog  # noqa: E402

# Only what does nothing but build a graph is called: no session, server, file, device or process-wide switch.
BUILDERS = re.compile(
    r"((bitwise|debugging|distributions|dtypes|image|initializers|linalg|losses|manip|math|metrics|nn|quantization"
    r"|ragged|random|sets|signal|sparse|spectral|strings)\.)?\w+|io\.(de|en)code\w+|train\.\w+(_decay|Optimizer)"
)
ACTORS = re.compile(
    r"Session|Server|Graph|Reader|Writer|Register|Gradient$|Differentiable|[pP]rint|file|load_|enable_|disable_|reset_"
    r"|register_|no_gradient|set_log|device|Sync"
)
IN_CATALOG, KNOWN, UNEXPLAINED = "listed in the catalog", "listed in known.txt", "unexplained"


class Side:
    """One TensorFlow, in its own Python."""

    def __init__(self, python, module, folder):
        self.python, self.module, self.folder = python, module, folder

    def ask(self, stage, question=None):
        asked, answer = (self.folder / f"{self.module}.{stage}.{part}.json" for part in ("asked", "answer"))
        asked.write_text(json.dumps(question))
        environment = dict(os.environ, PYTHONPATH=os.pathsep.join([str(SCRIPTS), str(SCRIPTS.parent)]))
        command = [self.python, "-m", "drift_survey.worker", self.module, stage, str(asked), str(answer)]
        with open(self.folder / "log.txt", "a") as log:
            subprocess.run(command, cwd=self.folder, env=environment, stdout=log, stderr=log, check=True)
        return json.loads(answer.read_text())

    def recall(self, stage, questions):
        """Like `ask`, with a question for each path. An answer that the folder holds for the same one serves again."""
        file = self.folder / f"{self.module}.{stage}.kept.json"
        kept = json.loads(file.read_text()) if file.exists() else {}
        unknown = {path: question for path, question in questions.items() if kept.get(path, [None])[0] != question}
        if unknown:
            kept.update({path: [unknown[path], answer] for path, answer in self.ask(stage, unknown).items()})
            file.write_text(json.dumps(kept))
        return {path: kept[path][1] for path in questions}


def body(source):
    """The statements of the functions in `source`, without docstrings, comments and decorators."""
    try:
        functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    except SyntaxError:
        return source
    return [ast.dump(node) for each in functions for node in each.body[ast.get_docstring(each) is not None :]]


def signature_differences(old, new):
    for path in sorted(old.keys() & new.keys()):
        one, other = old[path], new[path]
        if one["members"] is None:
            kind = verdicts.judge_function(path, one, other)
            if kind:
                yield (path, kind, path, *(", ".join(side["parameters"]) for side in (one, other)))
        elif one["first_path"] == path:
            for name, parameters in one["members"].items():
                kind = verdicts.judge_member(name, parameters, other["members"] or {})
                if kind:
                    found = (other["members"] or {}).get(name)
                    yield (path, kind, f"{path}.{name}", *(", ".join(side or []) for side in (parameters, found)))


def to_call(old, new, everything):
    """The parameters of each function to call, under one of its names."""
    paths = [path for path in sorted(old.keys() & new.keys()) if old[path]["first_path"] == path]
    safe = [path for path in paths if BUILDERS.fullmatch(path) and not ACTORS.search(path)]
    changed = [
        path
        for path in safe
        if everything or path in EXAMPLES or body(old[path]["source"]) != body(new[path]["source"])
    ]
    return {path: old[path]["parameters"] for path in changed}


def call_differences(plan, old, new):
    for path, calls in plan.items():
        for call in calls:
            outcomes = old[path][call], new[path][call]
            kind = verdicts.judge(call, *outcomes)
            if kind:
                yield (path, kind, call, *map(verdicts.brief, outcomes))


def fate_of(path, kind, subject):
    if kind in verdicts.GENERAL:
        return kind
    if _catalog.lookup(path)[1].difference:
        return IN_CATALOG
    return KNOWN if verdicts.is_known(kind, subject) else UNEXPLAINED


def report(differences, verbose):
    """Prints them, and returns how many are unexplained."""
    counts = collections.Counter()
    for path, kind, *lines in differences:
        fate = fate_of(path, kind, lines[0])
        counts[fate] += 1
        if verbose or fate == UNEXPLAINED:
            print("{}: {}\n  1.15: {}\n  here: {}".format(kind, *lines))
    for fate in (*verdicts.GENERAL, IN_CATALOG, KNOWN, UNEXPLAINED):
        print(f"{counts[fate]:6} {fate}")
    return counts[UNEXPLAINED]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", help="a Python that has TensorFlow 1.15")
    parser.add_argument("--folder", type=Path, help="keeps 1.15's answers for the next run, and the workers' log")
    parser.add_argument("--all", action="store_true", help="also call functions whose own source is unchanged")
    parser.add_argument("--only", default="", help="a regular expression for the names to try here")
    parser.add_argument("--verbose", action="store_true", help="also print the explained differences")
    options = parser.parse_args()
    folder = (options.folder or Path(tempfile.mkdtemp(prefix="drift-"))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    reference = Side(os.path.abspath(options.reference), "tensorflow.compat.v1", folder)
    view = Side(sys.executable, "tf1compat.v1", folder)

    old, new = reference.ask("inventory"), view.ask("inventory")
    invented = reference.recall("invent", to_call(old, new, options.all))
    plan = {path: calls for path, calls in invented.items() if calls}
    plan = {path: calls for path, calls in plan.items() if re.search(options.only, path)}
    expected = reference.recall("observe", plan)
    differences = [*signature_differences(old, new), *call_differences(plan, expected, view.ask("observe", plan))]

    print("Found no call that 1.15 takes for:", " ".join(path for path, calls in invented.items() if not calls))
    print(f"{len(old.keys() & new.keys())} signatures, and {sum(map(len, plan.values()))} calls of {len(plan)} names")
    return bool(report([each for each in differences if re.search(options.only, each[0])], options.verbose))


if __name__ == "__main__":
    sys.exit(main())
