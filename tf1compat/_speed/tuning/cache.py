"""Keeps the tuner's choices, one small file each. Imports no TensorFlow."""

import contextlib
import hashlib
import json
import os
import platform
import re
import shutil
import tempfile
from typing import Any, Callable, List, NamedTuple, Optional

from tf1compat._speed.tuning.choices import Choices

_FORMAT = 1
_LARGEST_FILE = 1 << 24
_KEEPS_COMPILED_CODE = (2, 15)


class Record(NamedTuple):
    choices: Choices
    #: The names that each measured step fetches.
    steps: List[List[str]]
    #: Whether these are training steps.
    trains: bool
    #: How much faster than with the defaults.
    gain: float
    #: The key of the GPUs that they were measured on. Empty for the CPU.
    device: str = ""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def hardware() -> List[Any]:
    processor = ""
    with contextlib.suppress(OSError), open("/proc/cpuinfo", errors="replace") as lines:
        processor = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "")
    return [processor or platform.processor(), usable_cores(), platform.system(), platform.machine()]


def _folder(kind: str) -> str:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(os.path.join("~", ".cache"))
    return os.path.abspath(os.path.join(home, "tf1compat", kind))


def visible_gpus() -> Optional[str]:
    return os.environ.get("CUDA_VISIBLE_DEVICES")


def xla_flags(release: str, device: str) -> str:
    """Have XLA keep the code that it compiles for these GPUs. Empty for a release that would abort at such a flag."""
    if tuple(map(int, re.findall(r"\d+", release)[:2])) < _KEEPS_COMPILED_CODE:
        return ""
    folder = json.dumps(os.path.join(_folder("xla"), device, release), ensure_ascii=False)
    return (
        f"--tf_xla_persistent_cache_directory={folder} --tf_xla_persistent_cache_device_types=GPU"
        " --tf_xla_deterministic_cluster_names"
    )


def forget_compiled_code(device: str) -> None:
    if device.isalnum():
        shutil.rmtree(os.path.join(_folder("xla"), device), ignore_errors=True)


class Cache:
    def __init__(self, machine: str, say: Callable[[str], None]) -> None:
        self._machine = machine
        self._say = say
        self._folder = _folder("tune")

    def _path(self, key: str) -> str:
        return os.path.join(self._folder, digest([_FORMAT, self._machine, key]) + ".json")

    def load(self, key: str) -> Optional[Record]:
        path = self._path(key)
        if not os.path.lexists(path):
            return None
        try:
            with open(path, "rb") as file:
                stored = json.loads(file.read(_LARGEST_FILE))
            fields = stored["record"]
            if stored["format"] == _FORMAT and stored["checksum"] == digest([key, fields]):
                return Record(**{**fields, "choices": Choices(**fields["choices"])})
        except (OSError, ValueError, TypeError, KeyError, RecursionError):
            pass
        self._say(f"the cache file {path} is damaged and will be rebuilt")
        shutil.rmtree(path, ignore_errors=True)
        with contextlib.suppress(OSError):
            os.remove(path)
        return None

    def store(self, keys: List[str], record: Record) -> bool:
        """Whether it could be written. Each file appears whole, so runs may share the cache."""
        fields = {**record._asdict(), "choices": record.choices._asdict()}
        if not record.device:
            # So that 0.1.0, which knows none of these, can share the cache.
            del fields["device"], fields["choices"]["gpu_xla"], fields["choices"]["cudnn"]
        try:
            os.makedirs(self._folder, exist_ok=True)
            for key in keys:
                with tempfile.NamedTemporaryFile("w", dir=self._folder, suffix=".part", delete=False) as file:
                    json.dump({"format": _FORMAT, "checksum": digest([key, fields]), "record": fields}, file, indent=1)
                os.replace(file.name, self._path(key))
        except OSError as error:
            self._say(f"cannot keep the choice in {self._folder}: {error.strerror}. Set XDG_CACHE_HOME to a folder.")
            return False
        return True
