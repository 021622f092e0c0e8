"""Says what `setup` chose, and why."""

import os
from typing import Iterator, List, Sequence, Tuple

from packaging.version import Version

from tf1compat import _project
from tf1compat._catalog import packages
from tf1compat._setup import stack
from tf1compat._setup.building import Choice
from tf1compat._setup.plan import Plan

OLD_RELEASES = "Old releases get no security fixes. Use this environment for code and data that you trust."


def _table(title: str, rows: Sequence[Tuple[str, str]]) -> List[str]:
    width = min(36, max((len(first) for first, _ in rows), default=0))
    return [title, *(f"  {first:{width}}  {second}".rstrip() for first, second in rows)] if rows else []


def _neighbours(choice: Choice) -> Iterator[Tuple[str, str]]:
    resolver = choice.resolver
    for name in sorted({*resolver.floors, *resolver.libraries} & set(choice.pins)):
        release, wish = choice.pins[name], resolver.asked.get(name) or resolver.wishes[name]
        if name in resolver.libraries:
            why = "" if wish.pin else "; its last release for TensorFlow 1"
        else:
            own = release if wish.pin else resolver.contemporaries.get(name, release)
            why = f"; the nearest to {own} that works here" if Version(own) != Version(release) else ""
        yield f"{name} {release}", wish.reason + why


def _pins_left(choice: Choice) -> Iterator[Tuple[str, str]]:
    obsolete, tensorflows = [], []
    for name, wish in sorted(choice.wishes.items()):
        release = choice.pins.get("tensorflow" if name in packages.TENSORFLOW_BUILDS else name)
        release = choice.keras or release if name == "keras" else release
        if name in packages.OBSOLETE:
            obsolete.append(name)
        elif release and not name.startswith("keras-") and not wish.specifier.contains(release, prereleases=True):
            if name in packages.COME_WITH_TENSORFLOW:
                tensorflows.append(name)
            else:
                yield f"{name}{wish.specifier}", f"{wish.reason}; now {release}"
    for title, names in (("as TensorFlow needs them", tensorflows), ("no longer needed", obsolete)):
        if names:
            yield title, ", ".join(names)


def _unplaced(choice: Choice, provided: Sequence[str]) -> Iterator[Tuple[str, str]]:
    for top, imported in sorted(choice.needs.imports.items()):
        names = {packages.provider(module) for module in (top, *imported.modules)} - {""}
        is_declared = top.lower().replace("_", "-") in {*choice.pins, *choice.resolver.left_out}
        if not (names or is_declared or imported.is_optional or top in provided):
            yield top, f"{os.path.relpath(imported.file, choice.folder)}:{imported.line}"


def of_choice(choice: Choice, provided: Sequence[str]) -> List[str]:
    """`provided`: the modules of the environment, once it is built."""
    plan, reasons = choice.plan(), choice.reasons
    base = [(f"TensorFlow {plan.tensorflow}", reasons["tensorflow"]), (f"Python {plan.python}", reasons["python"])]
    base += [(f"Keras {choice.keras}", f"{reasons['keras']}; kept in a side folder")] if choice.keras else []
    flags = [(f"--include {name}", choice.include.get(name, f"from {_project.FILE}")) for name in plan.include]
    flags += [("--python2", reasons["python2"])] if plan.python2 else []
    left_out = sorted(choice.resolver.left_out.items())
    left_out += (
        [(f"{name} (reference)", why) for name, why in choice.reference.left_out.items()] if choice.reference else []
    )
    read = ", ".join(choice.declared.files)
    return [
        *_table(f"Chosen, from the imports{' and ' * bool(read)}{read}:", base),
        *_table(f"Neighbours as of {plan.as_of} ({reasons['date']}):", list(_neighbours(choice))),
        *_table(f"Flags, which {_project.FILE} gives to every run:", flags),
        *_table("Old pins that had to be left:", list(_pins_left(choice))),
        *_table("Not installed:", left_out),
        *_table(
            "Imports that could not be placed. If the run needs one, name its package with --with:",
            list(_unplaced(choice, provided)),
        ),
        *_table(
            "Installed, but failing to import:",
            [(failure.module, failure.message[:160]) for failure in choice.failures],
        ),
        *choice.declared.remarks,
        *([reasons["python2"]] if reasons["python2"] and not plan.python2 else []),
        *(f"{problem.file} was not read: {problem.reason}" for problem in choice.needs.unreadable[:5]),
    ]


def of_reference(plan: Plan) -> List[str]:
    lines = [f"The reference has TensorFlow {stack.ORIGINAL} on Python 3.7; `compare` finds it by itself."]
    if plan.python2:
        lines.append("For a script that only Python 2 can run, make a reference by hand: uv cannot serve Python 2.")
    return lines if plan.reference else []


def of_stored(plan: Plan) -> List[str]:
    keras = f", {plan.keras[0].replace('keras==', 'Keras ')}" if plan.keras else ""
    return [
        f"As {_project.FILE} says: TensorFlow {plan.tensorflow}, Python {plan.python}{keras} and "
        f"{len(plan.pins) - 1} packages as of {plan.as_of}. --update chooses anew."
    ]
