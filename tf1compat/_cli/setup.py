"""`tf1compat setup`."""

import argparse
import datetime
import os
import shlex
import sys
import tempfile
from pathlib import Path
from typing import List, Optional

from tf1compat import _old_keras, _project, _sandbox, errors
from tf1compat._cli import sources
from tf1compat._setup import building, environment, inspection, report, stack, wishes
from tf1compat._setup import plan as plans
from tf1compat._setup.declared import name_of
from tf1compat._setup.uv import Uv


def _date(text: str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write the date as in 2018-06-30, not {text!r}") from None


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", default=".", metavar="FOLDER", help="the repository (default: this folder)")
    add("--env", metavar="PATH", help=f"where to build (default: {_project.DEFAULT_ENVIRONMENT} in the repository)")
    add("--dry-run", action="store_true", help="say what would be installed, and write nothing")
    add("--tensorflow", metavar="VERSION", default="", help="the release to install (default: by the card)")
    add("--as-of", metavar="DATE", type=_date, help="the code's own time (default: that of its last commit)")
    add("--gpu", action="store_true", default=None, help="install CUDA too (the default where there is a card)")
    add("--no-gpu", action="store_false", dest="gpu", help="choose and install as if there were no card")
    add("--reference", action="store_true", help="also build real TensorFlow 1.15, for `compare`")
    add(
        "--with",
        action="append",
        default=[],
        dest="added",
        metavar="PACKAGE",
        help="install it too, or in this release",
    )
    add("--without", action="append", default=[], metavar="PACKAGE", help="leave it out")
    add("--update", action="store_true", help=f"choose anew, although {_project.FILE} has pins")
    add("--keras", metavar="VERSION", default="", help="the stand-alone Keras (default: as declared, or 2.2.4)")
    add("--keras-only", action="store_true", help="only add stand-alone Keras to the environment that runs this")


def _merged(earlier: List[str], now: List[str], opposite: List[str], option: str) -> List[str]:
    """The latest word on each package stands."""
    overruled = {name_of(wishes.parse("--with or --without", text)) for text in (*now, *opposite)}
    return [*(text for text in earlier if name_of(wishes.parse(option, text)) not in overruled), *now]


def _request(options: argparse.Namespace, project: _project.Project, stored: Optional[plans.Plan]) -> building.Request:
    """What is not named stays as it is stored, unless the user asks for a new choice."""
    kept = None if options.update else stored
    added, without = (list(stored.added), list(stored.without)) if stored else ([], [])
    return building.Request(
        tensorflow=options.tensorflow or (kept.tensorflow if kept else ""),
        as_of=options.as_of or (kept.as_of if kept else None),
        keras=options.keras or (kept.keras[0].partition("==")[2] if kept and kept.keras else ""),
        added=_merged(added, options.added, options.without, "`with`"),
        without=_merged(without, options.without, options.added, "`without`"),
        reference=options.reference or bool(stored and stored.reference),
        project=project,
    )


def _changes(options: argparse.Namespace, stored: plans.Plan) -> bool:
    return bool(
        options.update
        or options.tensorflow not in ("", stored.tensorflow)
        or options.as_of not in (None, stored.as_of)
        or (options.keras and f"keras=={options.keras}" not in stored.keras)
        or (options.reference and not stored.reference)
        or {*options.added} - {*stored.added}
        or {*options.without} - {*stored.without}
    )


def _shown(path: Path) -> str:
    return os.path.relpath(path) if Path.cwd() in path.parents else str(path)


def _set_up(options: argparse.Namespace, uv: Uv) -> List[str]:
    folder = Path(options.folder).resolve()
    if not folder.is_dir():
        raise errors.InvalidValueError(f"{options.folder!r} is not a folder. Name the repository.")
    place, file = Path(options.env or folder / _project.DEFAULT_ENVIRONMENT).resolve(), folder / _project.FILE
    environment.check_place(place)
    project = _project.read(str(file)) if os.path.lexists(file) else _project.Project(str(file))
    if file.is_symlink() and folder not in file.resolve().parents:
        raise errors.InvalidValueError(f"{file} is a link that leads out of the repository. Put a copy in its place.")
    stored = plans.stored(project)
    card = None if options.gpu is False else stack.card()
    wants_gpu = bool(options.gpu or card)
    request, choice, provided = _request(options, project, stored), None, []
    if stored is None or _changes(options, stored):
        choice = building.Choice(uv, folder, request, card, options.dry_run)
    plan = choice.plan() if choice else stored
    assert plan is not None
    if not options.dry_run:
        with environment.replacing(place) as new:
            built = choice.build(new) if choice else building.rebuild(uv, new, plan)
            plan, provided = choice.plan() if choice else plan, list(inspection.holders(built[0]))
            for each in built:
                each.add_paths([(folder / path).resolve() for path in plan.paths])
            if wants_gpu:
                building.add_cuda(built[0], plan.tensorflow)
            if choice:
                plans.write(plans.text(plan, file), file)
    lines = report.of_choice(choice, provided) if choice else report.of_stored(plan)
    lines += [
        *(stack.doubts(plan.tensorflow, card) if wants_gpu else []),
        *report.of_reference(plan),
        report.OLD_RELEASES,
    ]
    if options.dry_run:
        load = f"{len(plan.pins)} packages{' and CUDA' * wants_gpu}"
        return [*lines, f"A dry run: nothing was written. {load} would go into {_shown(place)}."]
    launcher = shlex.quote(_shown(Path(_project.python_of(str(place))).with_name("tf1compat")))
    return [
        *lines,
        f"Built {_shown(place)}." + f" Commit {_shown(file)}." * bool(choice),
        f"Run: {launcher} run SCRIPT",
    ]


def _add_keras(options: argparse.Namespace, uv: Uv) -> List[str]:
    if options.env or options.reference or options.tensorflow or options.added or options.without or options.update:
        raise errors.InvalidValueError(
            "--keras-only works on the running environment, with --keras and --dry-run alone."
        )
    pins, place = wishes.keras_pins(options.keras or "2.2.4"), Path(_old_keras.side_folder(sys.prefix)).resolve()
    if not options.dry_run:
        python = f"3.{sys.version_info.minor}"
        environment.install_keras(uv, ["--python", sys.executable, *uv.build_options(python)], pins, place)
    return [
        f"{', '.join(pins)} {'would go' if options.dry_run else 'went'} into {place}.",
        *(f"Keras needs {name} too: pip install {name}" for name in wishes.missing_for_keras()),
        report.OLD_RELEASES,
    ]


def main(options: argparse.Namespace) -> int:
    if options.keras:
        wishes.keras_pins(options.keras)
    if not options.keras_only:
        os.environ.pop(_old_keras.VARIABLE, None)  # it would move the new environment's side folder
    try:
        with _sandbox.unwinding_on_termination(), tempfile.TemporaryDirectory(prefix="tf1compat-setup-") as scratch:
            lines = (_add_keras if options.keras_only else _set_up)(options, Uv(Path(scratch)))
    except OSError as error:
        raise errors.InvalidValueError(f"{error}. Nothing was changed.") from None
    with sources.reader_may_leave():
        print("\n".join(map(sources.printable, lines)))
    return 0
