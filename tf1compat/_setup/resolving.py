"""Turns wishes into pins: each package's release at a date, and then the nearest ones that fit together."""

import datetime
import shutil
import sys
from typing import Dict, List, Sequence, Set

from packaging.requirements import Requirement
from packaging.version import Version

from tf1compat import errors
from tf1compat._catalog import packages
from tf1compat._setup import declared, itself, stack
from tf1compat._setup.index import WHEELS, Index, Pins, Target, lines, pins_in, releases
from tf1compat._setup.requirements import REQUIRED
from tf1compat._setup.uv import Refused, Uv
from tf1compat._setup.wishes import (
    KERAS_PACKAGES,
    NEEDED_BY_KERAS,
    RELEASE_OF_1_15,
    Wish,
    Wishes,
    add,
    keras_pins,
    suit_the_machine,
)

#: TensorFlow 1 ran on nothing later, and so neither did its neighbours.
_PYTHON_OF_THE_CODE = "3.7"
#: A first release may only have held the name.
_PAST_PLACEHOLDERS = ">=0.1"
#: TensorFlow takes almost any release of these, and old code does not.
_ALWAYS_OLD = ("h5py", "numpy", "protobuf")
#: From here on no protobuf that fits suits old code, and the oldest is too old for TensorBoard.
_FIRST_FOR_NEW_PROTOBUF = Version("2.20")
#: From here on TensorFlow is compiled for NumPy 2 alone, although it says that 1.26 will do.
_FIRST_FOR_NUMPY_2 = Version("2.22")


class Conflict(errors.InvalidValueError):
    """No set of releases fits."""


def _spelled(name: str, wish: Wish) -> str:
    return f"{name}[{','.join(sorted(wish.extras))}]" if wish.extras else name


class Resolver:
    def __init__(self, uv: Uv, target: Target, wishes: Wishes, without: Sequence[str] = ()) -> None:
        self.uv, self.target, self.index = uv, target, Index(uv, target)
        self.wishes = dict(wishes)
        #: Why a package is not installed.
        self.left_out: Dict[str, str] = {}
        self.libraries: Pins = {}
        self._excluded = {*packages.OBSOLETE, *packages.TENSORFLOW_BUILDS, *without} - {"tensorflow"}
        self.wheels_only: Set[str] = set(packages.NEVER_BUILT)
        self._with_tensorflow = ["pip", "setuptools<81", *([] if target.is_reference else REQUIRED)]
        self._dates: Dict[str, datetime.date] = {}
        self.tensorflow = self.index.release(stack.requirement(target.tensorflow), WHEELS)
        if not self.tensorflow:
            raise errors.InvalidValueError(
                f"the index has no TensorFlow {target.tensorflow} for Python {target.python} on this kind of machine. "
                "Choose another release with --tensorflow."
            )
        self._take_libraries()
        #: With those of the libraries, and before any is found to be no neighbour.
        self.asked = dict(self.wishes)
        #: The release of each neighbour that the code was written for, and the oldest that will do here.
        self.contemporaries: Pins = {}
        self.floors: Pins = {}

    def settle(self, keras: str) -> None:
        """Finds the floors. `keras`: the stand-alone release, if one is wanted."""
        self._settle(keras)
        # A neighbour would bring a library's newest release, which is for TensorFlow 2.
        brought = sorted(set(self._solve(self.floors, {})).intersection(packages.TF1_LIBRARIES) - set(self.wishes))
        if brought:
            self.wishes.update(dict.fromkeys(brought, Wish("a neighbour needs it")))
            self._take_libraries()
            self.asked = {**self.wishes, **self.asked}
            self._settle(keras)

    def _settle(self, keras: str) -> None:
        for name in NEEDED_BY_KERAS if keras else ():
            self.wishes.setdefault(name, Wish("Keras needs it"))
        for name in KERAS_PACKAGES:
            self.wishes.pop(name, None)
        if keras and self.target.is_reference:
            self.libraries.update(pins_in("\n".join(keras_pins(keras))))
        if not stack.has_keras_2(self.tensorflow):
            self._with_tensorflow.append("tf-keras=={}.{}.*".format(*self.tensorflow.split(".")))
        suit_the_machine(self.wishes)
        if "mpi4py" in self.wishes and sys.platform != "win32" and not shutil.which("mpiexec"):
            self._with_tensorflow.append("mpich")  # its wheels bring no MPI
        self._with_tensorflow += sorted(packages.COME_WITH_TENSORFLOW.intersection(self.wishes))
        no_neighbours = {"tensorflow", "tf1compat", *packages.COME_WITH_TENSORFLOW, *self._excluded, *self.libraries}
        self.wishes = {name: wish for name, wish in self.wishes.items() if name not in no_neighbours}
        for name in _ALWAYS_OLD:
            self.wishes.setdefault(name, Wish("TensorFlow needs it"))
        if Version(self.tensorflow) >= _FIRST_FOR_NEW_PROTOBUF:
            del self.wishes["protobuf"]
            self._with_tensorflow.append("protobuf")
        self.floors.update(releases(self._floor, [name for name in self.wishes if name not in self.floors]))

    def _rebuilt(self, name: str) -> str:
        return self.index.rebuilt_for_numpy_2(name) if Version(self.tensorflow) >= _FIRST_FOR_NUMPY_2 else ""

    def _take_libraries(self) -> None:
        """A TensorFlow 1 library demands releases that no longer install, so its demands count as wishes."""
        for name in [name for name in self.wishes if name in packages.TF1_LIBRARIES and name not in self.libraries]:
            wish, last = self.wishes[name], packages.TF1_LIBRARIES[name]
            release = wish.pin or self.index.release(f"{name}{wish.specifier & f'<={last}'}")
            if release and Version(release) <= Version(last) and name not in self.libraries:
                self.libraries[name] = release
                undeclared = map(Requirement, packages.UNDECLARED.get(name, "").split())
                for requirement in (*self.index.requirements_of(name, release), *undeclared):
                    if declared.applies(requirement, sorted(wish.extras)):
                        if declared.name_of(requirement) not in self.wishes:
                            self._dates[declared.name_of(requirement)] = max(self.target.as_of, RELEASE_OF_1_15)
                        add(self.wishes, requirement, f"{name} needs it")
                self._take_libraries()

    def _floor(self, name: str) -> str:
        """The oldest release that will do. Learns on the way whether the package is a compiled one."""
        wish, date = self.wishes[name], self._dates.get(name, self.target.as_of)
        if self.index.is_compiled(name):
            self.wheels_only.add(name)
        elif name in packages.SLOW_TO_BUILD and wish.reason != "--with":
            self.left_out[name] = f"it takes many minutes to compile. If the run needs it: --with {name}"
            return ""
        elif not self.index.release(name):
            self.left_out[name] = f"the index has no release of it for Python {self.target.python}"
            return ""
        asked = f"{name}{wish.specifier}"
        floor = (
            wish.pin
            or self.index.release(asked, f"--exclude-newer={date}", python=_PYTHON_OF_THE_CODE)
            or self.index.release(f"{name}{wish.specifier & _PAST_PLACEHOLDERS}", "--resolution=lowest")
            or self.index.release(asked, "--resolution=lowest")
            or self.index.release(name, "--resolution=lowest")
        )
        if not self.index.release(f"{name}>={floor}", *([WHEELS] if name in self.wheels_only else [])):
            self.left_out[name] = f"the index has no release from {floor} on for Python {self.target.python}"
            return ""
        self.contemporaries[name] = floor
        known = packages.FLOORS.get(name, "0") if self.target.python != _PYTHON_OF_THE_CODE else "0"
        return max(floor, known, self._rebuilt(name) or "0", key=Version)

    def advance(self, name: str, installed: str) -> bool:
        """Moves a package that fails to import on to a time when it knew this Python. False if it is there."""
        for years in (1, 3):
            later = self.index.wheel_at(name, years)
            if later and Version(later) > Version(installed):
                self.floors[name] = later
                self.wishes.setdefault(name, Wish("a neighbour needs it"))
                return True
        return False

    def _overrides(self) -> List[str]:
        """What a neighbour says of these is overruled."""
        major, minor = Version(self.tensorflow).release[:2]
        overrides = [f"tensorflow=={self.tensorflow}"]
        if (major, minor) >= (2, 6):
            overrides.append(f"keras==2.{minor}.*" if stack.has_keras_2(self.tensorflow) else "keras>=3")
        return overrides

    def _solve(self, floors: Pins, preferred: Pins) -> Pins:
        # Earlier lines get their way, and what is compiled can best afford a later release.
        order = sorted(floors, key=lambda name: (name in self.wheels_only, name))
        wheel = itself.hollow_wheel(self.uv.folder(), self._with_tensorflow)
        # Their later releases break these TensorFlows, which do not all say so.
        caps = ["protobuf<3.21"] * (Version(self.tensorflow) < Version("2.9")) + ["h5py<3"] * self.target.is_reference
        while True:
            wanted = [name for name in order if name not in self.left_out]
            neighbours = [f"{_spelled(name, self.wishes[name])}>={floors[name]}" for name in wanted]
            options = [
                *["--resolution=lowest-direct", "--no-emit-package=tf1compat"],
                *(f"--only-binary={name}" for name in sorted(self.wheels_only)),
                *["--overrides", self.uv.file(self._overrides())],
                *["--excludes", self.uv.file({*self._excluded, *self.libraries, *self.left_out})],
                # uv keeps the releases that it finds in its output file, where they fit.
                *["--output-file", self.uv.file(lines(preferred))],
                *self.uv.build_options(self.target.python),
            ]
            try:
                asked = [f"tensorflow=={self.tensorflow}", *neighbours, *caps, wheel.as_uri()]
                return pins_in(self.index.compile(asked, *options))
            except Refused as refusal:
                if not self.give_up_building(refusal.unbuildable):
                    raise Conflict(
                        f"the packages conflict with each other or with TensorFlow {self.tensorflow}. Leave one out "
                        f"with --without, change its release with --with, or choose another --tensorflow. {refusal}"
                    ) from None

    def give_up_building(self, name: str) -> bool:
        """Settles for a wheel of another release, or else does without. False if that was done before."""
        if not name or name in self.left_out:
            return False
        if name not in self.wheels_only and self.index.release(f"{name}>={self.floors.get(name, 0)}", WHEELS):
            self.wheels_only.add(name)
        else:
            self.left_out[name] = "it has no wheel, and its source does not build on this machine"
        return True

    def pins(self) -> Pins:
        of_tensorflow = self._solve({}, {})
        indirect = set(self._solve(self.floors, {})) - set(of_tensorflow) - set(self.floors)
        # An old package breaks with the newest of what it depends on.
        preferred = releases(lambda name: self._rebuilt(name) or self.index.wheel_at(name, 0), indirect)
        libraries = {name: release for name, release in self.libraries.items() if name not in self.left_out}
        return {**self._solve(self.floors, preferred), **libraries}
