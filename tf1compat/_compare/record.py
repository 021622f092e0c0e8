"""The record of a reference run: a folder while it is in use, a zip file when it is kept."""

import contextlib
import json
import os
import shutil
import uuid
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any, Dict, Iterator, List

from tf1compat import errors
from tf1compat._compare import distance

FORMAT = "tf1compat-record"
VERSION = 1
#: The reference's further runs: an exact repeat, and two from a nudged state.
NOISE = ("repeat", "nudged-up", "nudged-down")
_PARTS = ("header.json", "draws.jsonl", "calls.jsonl", *(f"{name}.jsonl" for name in NOISE), "values.bin")
_HEADER = {"script": list, "versions": dict, "seed": int, "steps": int, "stopped": bool, "visible": list}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError)


def lines(path: Path) -> Iterator[Any]:
    if path.exists():
        with path.open("rb") as file:
            yield from map(json.loads, file)


@contextlib.contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as stream:
            yield stream
        return
    path = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(path), f".tf1compat-{uuid.uuid4().hex}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)


def pack(folder: Path, header: Dict[str, Any], path: str) -> None:
    (folder / "header.json").write_text(json.dumps({"format": FORMAT, "version": VERSION, **header}))
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name in _PARTS:
            # Weights do not compress.
            archive.write(folder / name, name, zipfile.ZIP_STORED if name == "values.bin" else zipfile.ZIP_DEFLATED)


def is_record(path: str) -> bool:
    """Whether `path` starts as a record does, however it goes on."""
    with open(path, "rb") as file:
        start = file.read(41)
    return start.startswith(b"PK") and start.endswith(b"header.json")


@contextlib.contextmanager
def _opened(path: str) -> Iterator[zipfile.ZipFile]:
    try:
        started_well = is_record(path)
    except OSError as error:
        raise errors.InvalidValueError(f"cannot read the record {path!r}: {error.strerror}.") from None
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except errors.Error:
        raise
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, 22):
            raise
        what = f"is damaged ({error})" if started_well else "is damaged, or is not a record"
        raise errors.InvalidValueError(
            f"{path!r} {what}. Make it again with `tf1compat compare --reference PYTHON --record FILE`."
        ) from None


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


def _header(archive: zipfile.ZipFile) -> Dict[str, Any]:
    header = json.loads(archive.read("header.json"))
    _require(header["format"] == FORMAT, "format")
    if header["version"] != VERSION:
        raise errors.InvalidValueError(
            f"{archive.filename!r} is a record of format version {header['version']!r}, and this tf1compat reads "
            f"version {VERSION}. Upgrade tf1compat, or record the run again."
        )
    _require(all(type(header[key]) is kind for key, kind in _HEADER.items()), "header")
    texts = (*header["script"], *header["visible"], *(header["versions"][key] for key in ("python", "tensorflow")))
    _require(all(isinstance(text, str) for text in texts) and 0 <= header["seed"] < 2**31 - 1, "header")
    _require(header.get("device") in (None, "CPU", "GPU") and type(header.get("exact_sums", False)) is bool, "header")
    return header


def _draws(archive: zipfile.ZipFile) -> List[List[Any]]:
    draws = [json.loads(line) for line in archive.read("draws.jsonl").splitlines()]
    for scope, graph_seed, op_seed in draws:
        _require(isinstance(scope, str) and type(graph_seed) is int and type(op_seed or 0) is int, "seed")
    return draws


def read_header(path: str) -> Dict[str, Any]:
    """Checks the whole file for damage."""
    with _opened(path) as archive:
        header = _header(archive)
        _draws(archive)
        _require(archive.testzip() is None, "checksum")
        return header


def read_draws(path: str) -> List[List[Any]]:
    with _opened(path) as archive:
        return _draws(archive)


def _check_call(call: Dict[str, Any], stored_bytes: int) -> None:
    entries = [*call["before"], *call["inputs"]]
    _require(isinstance(call["trains"], bool) and isinstance(call["labels"], list), "call")
    if "raised" not in call:
        entries += [*call["fetched"].values(), *(call["after"] if call["trains"] else ())]
        _require(not call["trains"] or call["loss"] is None or isinstance(call["loss"][1], float), "loss")
    for entry in entries:
        dtype, counts = distance.stored_type(entry), [entry["offset"], *entry["shape"]]
        _require(dtype.kind in "biufc" and isinstance(entry["name"], str), "array type")
        _require(all(type(count) is int and 0 <= count < 2**62 for count in counts), "array shape")
        _require(entry["offset"] + distance.size_of(entry) * dtype.itemsize <= stored_bytes, "array position")


def _check_noise(line: Dict[str, Any]) -> None:
    _require(type(line["step"]) is int and isinstance(line["kind"], str) and isinstance(line["name"], str), "noise")
    if "error" in line:
        numbers = (*line["error"], *line["scale"], line["largest"])
        _require(len(numbers) == 5 and all(isinstance(number, float) for number in numbers), "noise")
        _require(isinstance(line["dtype"], str) and isinstance(line["is_change"], bool), "noise")


def unpack(path: str, folder: Path) -> Dict[str, Any]:
    """Returns the header."""
    with _opened(path) as archive:
        header = _header(archive)
        _draws(archive)
        for name in _PARTS:
            with archive.open(name) as source, (folder / name).open("wb") as target:
                shutil.copyfileobj(source, target)
        for call in lines(folder / "calls.jsonl"):
            _check_call(call, archive.getinfo("values.bin").file_size)
        for name in NOISE:
            for line in lines(folder / f"{name}.jsonl"):
                _check_noise(line)
    if header["stopped"]:
        (folder / "stopped").touch()
    return header


def shorten(folder: Path, steps: int) -> None:
    """Makes an unpacked record end after `steps` training steps."""
    with (folder / "calls.jsonl").open("r+b") as file:
        while steps:
            call = json.loads(file.readline())
            steps -= "after" in call
        file.truncate(file.tell())
    (folder / "stopped").touch()
