"""Chooses a plan for a repository, and builds it."""

import datetime
import sys
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence, Set, Tuple

from tf1compat import _project, errors
from tf1compat._scan import needs as needing
from tf1compat._setup import flags, index, inspection, resolving, stack, wishes
from tf1compat._setup.declared import Declarations, name_of
from tf1compat._setup.environment import Environment
from tf1compat._setup.index import Pins, Target
from tf1compat._setup.inspection import Failure
from tf1compat._setup.plan import Plan, is_inside
from tf1compat._setup.resolving import Resolver
from tf1compat._setup.uv import Refused, Uv

_NEVER_INCLUDED = frozenset(
    """absl google h5py keras numpy scipy tensorboard tensorflow tensorflow_core tensorflow_estimator tf1compat tf_keras
    tf_slim""".split()
)

_ASKED = f"as asked, or as {_project.FILE} has it"


def say(stage: str) -> None:
    print(stage, file=sys.stderr, flush=True)


class Request(NamedTuple):
    """What the user asked for, now or in an earlier run."""

    tensorflow: str
    as_of: Optional[datetime.date]
    keras: str
    added: Sequence[str]
    without: Sequence[str]
    reference: bool
    project: _project.Project


class Choice:
    """A plan in the making, with the reasons for it."""

    def __init__(self, uv: Uv, folder: Path, request: Request, card: Optional[stack.Card], is_dry: bool) -> None:
        self.uv, self.folder, self.request = uv, folder, request
        self.reasons: Dict[str, str] = {}
        release, self.reasons["tensorflow"] = stack.release_for(card)
        if request.tensorflow:
            release, self.reasons["tensorflow"] = request.tensorflow, _ASKED
        pythons = stack.pythons(release)
        say(f"Reading {folder}")
        self.needs, self.declared = needing.needs(str(folder)), Declarations(folder)
        self.wishes = wishes.gather(folder, self.declared, self.needs, request.added, request.without)
        self.as_of, self.reasons["date"] = (request.as_of, _ASKED) if request.as_of else wishes.date_of(folder)
        self.python2, self.reasons["python2"] = flags.is_python2(folder, self.needs.python2_files)
        python, interpreter = uv.python(pythons, may_download=not is_dry)
        self.reasons["python"] = "the oldest that this TensorFlow runs on" + " and this machine has" * (
            python != pythons[0]
        )
        say(f"Choosing packages for TensorFlow {release} on Python {python}")
        self.resolver = self._resolver(Target(release, python, interpreter, self.as_of))
        self.pins = self.resolver.pins()
        self.reference: Optional[Resolver] = None
        self.reference_pins: Pins = {}
        if request.reference:
            say(f"Choosing packages for TensorFlow {stack.ORIGINAL}")
            python, interpreter = uv.python(stack.pythons(stack.ORIGINAL), may_download=not is_dry)
            self.reference = self._resolver(Target(stack.ORIGINAL, python, interpreter, self.as_of, is_reference=True))
            self.reference_pins = self.reference.pins()
        self.include: Dict[str, str] = flags.known_includes(self.pins, self.resolver.libraries)
        self.failures: List[Failure] = []

    def _resolver(self, target: Target) -> Resolver:
        without = [name_of(wishes.parse("--without", text)) for text in self.request.without]
        resolver = Resolver(self.uv, target, self.wishes, without)
        if not target.is_reference:
            self.keras, self.reasons["keras"] = wishes.keras_release(resolver.wishes)
            if self.request.keras:
                self.keras, self.reasons["keras"] = self.request.keras, _ASKED
        resolver.settle(self.keras)
        return resolver

    def plan(self) -> Plan:
        project = self.request.project
        ours = [name for name in sorted(self.include) if name not in (*project.include, *project.exclude)]
        was_set = "python2" in project.tables.get("run", {})
        return Plan(
            python=self.resolver.target.python,
            as_of=self.as_of,
            pins=index.lines(self.pins),
            keras=wishes.keras_pins(self.keras) if self.keras else [],
            paths=[path for path in self.declared.paths if is_inside(self.folder, path)],
            added=self.request.added,
            without=self.request.without,
            reference=index.lines(self.reference_pins),
            include=[*project.include, *ours],
            python2=project.python2 if was_set else self.python2,
        )

    def build(self, folder: Path) -> List[Environment]:
        target = self.resolver.target
        environment = Environment(self.uv, folder, target.python, str(target.interpreter))
        self.pins = _install(environment, self.resolver, self.pins)
        environment.add_keras(self.plan().keras)
        self.include.update(flags.tensorflow_libraries(environment, self._neighbours(), self.needs.imports))
        say("Trying the imports")
        self.pins, self.failures = _advance(environment, self.resolver, self.pins, lambda: self._try(environment))
        if self.reference is None:
            return [environment]
        say("Building the reference")
        target = self.reference.target
        old = Environment(self.uv, folder / _project.REFERENCE, target.python, str(target.interpreter))
        pins = _install(old, self.reference, self.reference_pins)
        self.reference_pins, _ = _advance(
            old, self.reference, pins, lambda: inspection.failures(old, self._modules(old), [])
        )
        return [environment, old]

    def _neighbours(self) -> Set[str]:
        return {*self.resolver.floors, *self.resolver.libraries}

    def _modules(self, environment: Environment) -> List[str]:
        installed = {*inspection.holders(environment), *(["keras"] if self.keras else [])}
        tops = [top for top in self.needs.imports if top in installed and top not in ("tensorflow", "google")]
        below = {module for top in tops if top != "keras" for module in self.needs.imports[top].modules}
        return ["tensorflow", *sorted({*tops, *below})]

    def _try(self, environment: Environment) -> List[Failure]:
        """What fails to import even as the user's code. A package that this cures is included from now on."""
        failures = inspection.failures(environment, self._modules(environment), _launcher(self.plan().include))
        tried: Dict[str, List[str]] = {}
        pending = failures
        while True:
            suspects = {failure.module: _suspect(failure) for failure in pending}
            new = {module: top for module, top in suspects.items() if top and top not in tried.get(module, ())}
            if not new:
                break
            for module, top in new.items():
                tried.setdefault(module, []).append(top)
            include = [*self.plan().include, *(top for tops in tried.values() for top in tops)]
            pending = inspection.failures(environment, suspects, _launcher(include))
        for module in {failure.module for failure in failures} - {failure.module for failure in pending}:
            for top in tried.get(module, ()):
                self.include.setdefault(top, "it does not import without the repairs")
        return pending


def _advance(
    environment: Environment, resolver: Resolver, pins: Pins, attempt: Callable[[], List[Failure]]
) -> Tuple[Pins, List[Failure]]:
    """Tries later releases of what fails to import, and goes back if that cures nothing."""
    failures = attempt()
    best = dict(resolver.floors), pins, failures
    for _ in range(2):
        holders = inspection.holders(environment)
        blamed = {failure.module: holders.get(_suspect(failure), "") for failure in failures}
        # In a pure package, one module that fails is no reason to leave the release that the code knows.
        names = {name for module, name in blamed.items() if "." not in module or name in resolver.wheels_only}
        moved = [
            name for name in sorted(names & set(pins) - set(resolver.libraries)) if resolver.advance(name, pins[name])
        ]
        if not moved:
            break
        say(f"Trying a later {', '.join(moved)}")
        try:
            pins = _install(environment, resolver, resolver.pins())
        except resolving.Conflict:
            break
        failures = attempt()
        if len(failures) < len(best[2]):
            best = dict(resolver.floors), pins, failures
    resolver.floors, best_pins, failures = best
    _require_tensorflow(failures)
    return (pins if pins == best_pins else _install(environment, resolver, best_pins)), failures


def _suspect(failure: Failure) -> str:
    return next((top for top in failure.culprits if top not in _NEVER_INCLUDED), "")


def _launcher(include: Sequence[str]) -> List[str]:
    return ["-m", "tf1compat", "run", *(f"--include={name}" for name in include)]


def _install(environment: Environment, resolver: Resolver, pins: Pins) -> Pins:
    """Gives the pins that are installed: others, if one had to be built and could not be."""
    say(f"Installing {len(pins)} packages")
    while True:
        try:
            environment.hold(index.lines(pins), with_tf1compat=not resolver.target.is_reference)
            return pins
        except Refused as refusal:
            if not resolver.give_up_building(refusal.unbuildable):
                raise errors.InvalidValueError(f"the packages could not be installed. {refusal}") from None
            say(f"{refusal.unbuildable} {pins.get(refusal.unbuildable, '')} does not build here; choosing again")
            pins = resolver.pins()


def _restore(uv: Uv, folder: Path, python: str, pins: Sequence[str], is_reference: bool) -> Environment:
    environment = Environment(uv, folder, python, str(uv.python([python], may_download=True)[1]))
    say(f"Installing {len(pins)} packages for Python {python}")
    try:
        environment.hold(pins, with_tf1compat=not is_reference)
    except Refused as refusal:
        raise errors.InvalidValueError(
            f"what {_project.FILE} lists cannot be installed here. --update chooses anew. {refusal}"
        ) from None
    _require_tensorflow(inspection.failures(environment, ["tensorflow"], [] if is_reference else _launcher([])))
    return environment


def rebuild(uv: Uv, folder: Path, plan: Plan) -> List[Environment]:
    """Builds what a stored plan says, and nothing else: the environment, and the reference if there is one."""
    built = [_restore(uv, folder, plan.python, plan.pins, is_reference=False)]
    built[0].add_keras(plan.keras)
    if plan.reference:
        python = stack.pythons(stack.ORIGINAL)[0]
        built.append(_restore(uv, folder / _project.REFERENCE, python, plan.reference, is_reference=True))
    return built


def _require_tensorflow(failures: Sequence[Failure]) -> None:
    for failure in failures:
        if failure.module == "tensorflow":
            raise errors.InvalidValueError(
                f"TensorFlow does not work there: {failure.message}\nTry another --tensorflow or --as-of."
            )


def add_cuda(environment: Environment, release: str) -> None:
    if stack.brings_cuda(release):
        say("Installing CUDA")
        environment.install(f"tensorflow[and-cuda]=={release}")
