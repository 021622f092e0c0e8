"""Packs the running tf1compat as a wheel. No index has it, and its checkout or URL may have changed or gone."""

import base64
import hashlib
import zipfile
from pathlib import Path
from typing import Dict, Sequence

from tf1compat import __version__
from tf1compat._setup.requirements import ENTRY_POINTS, REQUIRED


def _files() -> Dict[str, bytes]:
    package = Path(__file__).parent.parent
    paths = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {f"tf1compat/{path.relative_to(package).as_posix()}": path.read_bytes() for path in sorted(paths)}


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def _write(folder: Path, files: Dict[str, bytes], requirements: Sequence[str]) -> Path:
    stem = f"tf1compat-{__version__}"
    described = {
        "METADATA": [
            *["Metadata-Version: 2.1", "Name: tf1compat", f"Version: {__version__}"],
            *(f"Requires-Dist: {requirement}" for requirement in requirements),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Generator: tf1compat", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": [line for group, points in ENTRY_POINTS.items() for line in (f"[{group}]", *points)],
    }
    files = {
        **files,
        **{f"{stem}.dist-info/{name}": "\n".join([*text, ""]).encode() for name, text in described.items()},
    }
    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "\n".join([*record, f"{stem}.dist-info/RECORD,,", ""]).encode()
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def wheel(folder: Path) -> Path:
    return _write(folder, _files(), REQUIRED)


def hollow_wheel(folder: Path, requirements: Sequence[str]) -> Path:
    """For resolving only. What it requires is an indirect need, of which uv takes the newest release that fits."""
    return _write(folder, {}, requirements)
