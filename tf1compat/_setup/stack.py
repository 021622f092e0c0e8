"""Chooses the release of TensorFlow by the card, and the Pythons that it has wheels for."""

import subprocess
from typing import List, NamedTuple, Optional, Tuple

from packaging.version import InvalidVersion, Version

from tf1compat import errors

#: The last with Keras 2 and Estimator inside it. Its kernels are compiled for cards up to compute capability 8.9.
USUAL = "2.15.1"
NEWEST = "2.22.1"
ORIGINAL = "1.15.5"
_FIRST_CAPABILITY_OF_NEWEST = 9.0
_FIRST_DRIVER_FOR_CUDA_12 = 525
#: From each release on: the lowest and the highest minor version of Python 3.
_PYTHONS = [
    *[("1.15", 7, 7), ("2.2", 7, 8), ("2.5", 7, 9), ("2.8", 7, 10), ("2.12", 8, 11), ("2.14", 9, 11)],
    *[("2.16", 9, 12), ("2.20", 9, 13), ("2.21", 10, 13)],
]


class Card(NamedTuple):
    name: str
    capability: float
    driver: int


def card() -> Optional[Card]:
    """The newest of this machine's NVIDIA cards."""
    command = ["nvidia-smi", "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
        rows = [line.rsplit(", ", 2) for line in answer.splitlines()]
        cards = [Card(name, float(capability), int(driver.partition(".")[0])) for name, capability, driver in rows]
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return max(cards, key=lambda card: card.capability, default=None)


def release_for(card: Optional[Card]) -> Tuple[str, str]:
    """The release, and the reason for it."""
    if card and card.capability >= _FIRST_CAPABILITY_OF_NEWEST:
        return NEWEST, f"{USUAL} has no kernels for the {card.name} (compute capability {card.capability})"
    return USUAL, "the last release with Keras 2 and Estimator inside it" + (
        f"; it drives the {card.name}" if card else ""
    )


def _version(release: str) -> Version:
    try:
        if Version(release) >= Version("1.15"):
            return Version(release)
    except InvalidVersion:
        pass
    raise errors.InvalidValueError(f"--tensorflow needs a release from 1.15 on, such as {USUAL}, not {release!r}.")


def requirement(release: str) -> str:
    return f"tensorflow=={release}" + ".*" * (len(_version(release).release) < 3)


def pythons(release: str) -> List[str]:
    """Oldest first: the older the Python, the older the neighbours that have wheels for it."""
    _, lowest, highest = [row for row in _PYTHONS if Version(row[0]) <= _version(release)][-1]
    return [f"3.{minor}" for minor in range(lowest, highest + 1)]


def brings_cuda(release: str) -> bool:
    return _version(release) >= Version("2.14")


def has_keras_2(release: str) -> bool:
    return _version(release) < Version("2.16")


def doubts(release: str, card: Optional[Card]) -> List[str]:
    """Why the release may not drive the card."""
    if not brings_cuda(release):
        return [f"TensorFlow {release} uses the GPU only if its CUDA is installed on this machine."]
    if card is None:
        return [f"No card answered here. One of compute capability 9 or more needs --tensorflow {NEWEST}."]
    if card.driver < _FIRST_DRIVER_FOR_CUDA_12:
        return [f"The GPU needs driver {_FIRST_DRIVER_FOR_CUDA_12} or later, and this machine has {card.driver}."]
    if card.capability >= _FIRST_CAPABILITY_OF_NEWEST and _version(release) < Version("2.22"):
        return [f"TensorFlow {release} may start slowly on the {card.name}, or fail. If so: --tensorflow {NEWEST}"]
    return []
