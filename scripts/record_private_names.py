"""Writes into the catalog where the private names of TensorFlow 1.15 have gone.

Usage: record_private_names.py SURVEY.json...

Make one survey with survey_private_names.py on 1.15, and one on each later release of the matrix. Given the survey
of 1.15 alone, this writes only the private spellings of the public names.
"""

import collections
import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tf1compat import _catalog  # noqa: E402

TARGET = ROOT / "tf1compat" / "_catalog" / "private-1.15.txt"
SPELLINGS = TARGET.with_name("spellings-1.15.txt")
# These have rows written by hand. AutoGraph's insides are full of namesakes, and only pass through.
LISTED_ELSEWHERE = re.compile(
    r"tools|python\.(estimator|keras|layers|pywrap_tensorflow|ops\.rnn(_cell\w*)?|autograph\.\w+"
    r"|tpu\.(_tpu_estimator_embedding|error_handling|tpu_config|tpu_context|tpu_embedding|tpu_estimator|util))(\.|$)"
)
# Left behind by code generators and by `from __future__`.
NOISE = re.compile(r"_eager_fallback$|^(absolute_import|division|print_function|unicode_literals|DESCRIPTOR)$")

Thing = collections.namedtuple("Thing", "identity kind home marks")


class Release:
    def __init__(self, file):
        survey = json.loads(Path(file).read_text())
        self.number = survey["release"]
        self.public = survey["public"]
        self.modules = {
            path: names and {name: Thing(*thing) for name, thing in names.items()}
            for path, names in survey["private"].items()
        }
        self.holders = collections.defaultdict(list)
        for path, names in self.modules.items():
            for name in names or ():
                self.holders[name].append(path)

    def get(self, module, name):
        return (self.modules.get(module) or {}).get(name)

    def lacks(self, module, name):
        """False where the module could not be imported, since then nothing is known."""
        return self.modules.get(module, {}) is not None and not self.get(module, name)


def resembles(old, new):
    if old.kind != new.kind:
        return False
    if old.kind == "class":
        return 2 * len(set(old.marks) & set(new.marks)) >= len(old.marks)
    return new.marks[: len(old.marks) or None] == old.marks


class Diff:
    def __init__(self, releases):
        self.original, *self.later = sorted(releases, key=lambda release: release.number)
        assert self.original.number == [1, 15], "one survey must come from TensorFlow 1.15"
        self.public_paths = collections.defaultdict(list)
        for path, identity in self.original.public.items():
            self.public_paths[identity].append(path)

    def public_path(self, name, thing):
        # Equal numbers and strings are often one object, so for values the name must agree too.
        paths = [path for path in self.public_paths[thing.identity] if thing.kind != "value" or last(path) == name]
        paths.sort(key=lambda path: (path.startswith("estimator."), last(path) != name, path.count("."), path))
        return paths[0] if paths else None

    def new_home(self, release, module, name, thing):
        """The module of `release` that has this name now, if any."""
        if release.get(module, name):
            return module

        def is_heir(holder):
            before, now = self.original.get(holder, name), release.get(holder, name)
            was_another = before and before.identity != thing.identity
            is_defined_here = now.home in (holder, "") and (thing.kind != "value" or kinship(module, holder)[0])
            return is_defined_here and resembles(thing, now) and not was_another

        return max(filter(is_heir, release.holders[name]), key=lambda holder: kinship(module, holder), default=None)

    def fate(self, module, name, thing):
        """The verb and the argument of the line for this name; None where passing through is right."""
        is_listed = any(module not in release.modules for release in self.later)
        is_missing = is_listed or any(release.lacks(module, name) for release in self.later)
        if thing.kind == "module":
            is_offered = module == "python" or (is_missing and module.endswith((".ops.nn", ".saved_model")))
            is_child = f"{module}.{name}" in self.original.modules or LISTED_ELSEWHERE.match(f"{module}.{name}")
            is_known = thing.home in self.original.modules and name[0] != "_" and "_dot_" not in name
            return ("same", thing.home, "") if is_offered and is_known and not is_child else None
        public = self.public_path(name, thing)
        if public:
            is_replaced = _catalog.lookup(public)[1].status != _catalog.NATIVE
            has_split = any(
                release.get(module, name).identity != release.public.get(public)
                for release in self.later
                if thing.kind != "value" and release.get(module, name)
            )
            parent, _, public_name = public.rpartition(".")
            return ("same", parent or ".", public_name) if is_missing or is_replaced or has_split else None
        if not is_missing or (thing.kind != "value" and not thing.home):
            return None
        if thing.kind != "value" and thing.home != module:
            at_home = self.original.get(thing.home, name)
            is_reexported = at_home and at_home.identity == thing.identity and name[0] != "_"
            return ("same", thing.home, name) if is_reexported else None
        if thing.kind == "value" and (not re.match("[A-Z]", name) or module.endswith("_pb2") and name[0] == "_"):
            return None
        homes = [self.new_home(release, module, name, thing) for release in self.later]
        if not any(homes):
            return None if name[0] == "_" else ("gone", "-", name)
        if name[0] == "_" and not homes[-1]:
            return None
        places = sorted(set(filter(None, homes)), key=lambda home: (home != module, home))
        return "moved" if all(homes) else "fading", ",".join(places), name

    def offered_by(self, shadow, package):
        """`from tensorflow.python import summary` gave the module `shadow`, not the package of that name."""
        return [
            name
            for name, thing in sorted(self.original.modules.get(shadow, {}).items())
            if thing.kind != "module" and self.public_path(name, thing) and name[0] != "_"
            if f"{package}.{name}" not in self.original.modules
        ]

    def lines(self, module):
        groups = collections.defaultdict(list)
        for name, thing in sorted(self.original.modules[module].items()):
            fate = None if NOISE.search(name) else self.fate(module, name, thing)
            if fate:
                verb, place, target = fate
                if not target:
                    place, _, target = place.rpartition(".")
                groups[verb, place].append(name if name == target else f"{name}={target}")
        shadow = self.original.get("python", last(module)) if module.count(".") == 1 else None
        if module.startswith("python.") and shadow and shadow.home != module:
            groups["same", shadow.home] += self.offered_by(shadow.home, module)
        return [f"  {verb} {place} {' '.join(names)}" for (verb, place), names in sorted(groups.items()) if names]

    def text(self):
        blocks = {
            module: self.lines(module)
            for module, names in self.original.modules.items()
            if names is not None and not LISTED_ELSEWHERE.match(module)
        }
        changed = [module for module, lines in blocks.items() if lines or re.fullmatch(r"python\.\w+", module)]
        wanted = {".".join(module.split(".")[:end]) for module in changed for end in range(1, module.count(".") + 2)}
        result = ["# Written by scripts/record_private_names.py; private/by_diff.py explains the format."]
        for module in sorted(wanted):
            stays = all(module in release.modules for release in self.later)
            result += [f"{module} {'open' if stays else 'closed'}", *blocks.get(module, [])]
        return "\n".join(result) + "\n"

    def spellings(self):
        """A line for each public function and class: its path, then the private paths of the same object."""
        private_paths = collections.defaultdict(list)
        for module, names in sorted(self.original.modules.items()):
            for name, thing in sorted((names or {}).items()):
                if thing.kind in ("class", "function"):
                    public = self.public_path(name, thing)
                    if public and not LISTED_ELSEWHERE.match(module) and not public.startswith("raw_ops."):
                        private_paths[public].append(f"{module}.{name}")
        return "".join(f"{public} {' '.join(paths)}\n" for public, paths in sorted(private_paths.items()))


def last(path):
    return path.rpartition(".")[2]


def kinship(module, other):
    """How alike two module paths are: first by the words of their last parts, then by all their words."""
    return [
        len(set(re.split("[._]", one)) & set(re.split("[._]", two)) - {"ops", "python", "pb2"})
        for one, two in ((last(module), last(other)), (module, other))
    ]


if __name__ == "__main__":
    diff = Diff([Release(file) for file in sys.argv[1:]])
    SPELLINGS.write_text(diff.spellings())
    if diff.later:
        TARGET.write_text(diff.text())
