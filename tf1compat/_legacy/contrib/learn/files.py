"""Files that appear whole or not at all."""

import hashlib
import http.client
import os
import urllib.request
import uuid
from typing import Any, Callable, Optional, Sequence

from tf1compat._backend import tf
from tf1compat.errors import Error, InvalidValueError

_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 20


class DownloadError(Error, OSError):
    """No address served the file."""


def write_whole(path: str, write: Callable[[str], Any]) -> None:
    """Has `write` fill a file beside `path`, which takes that name only if `write` returns."""
    partial = f"{path}.{uuid.uuid4().hex}.partial"
    try:
        write(partial)
        tf.io.gfile.rename(partial, path, overwrite=True)
    finally:
        if tf.io.gfile.exists(partial):
            tf.io.gfile.remove(partial)


def _fetch(url: str, path: str, sha256: Optional[str]) -> None:
    digest, size = hashlib.sha256(), 0
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, tf.io.gfile.GFile(path, "wb") as file:
        file.write(b"")  # GFile creates the file on its first write
        for chunk in iter(lambda: response.read(_CHUNK_BYTES), b""):
            file.write(chunk)
            digest.update(chunk)
            size += len(chunk)
        announced = int(response.headers.get("Content-Length", size))
    if size != announced:
        raise InvalidValueError(f"the transfer stopped after {size} of {announced} bytes")
    if sha256 and digest.hexdigest() != sha256:
        raise InvalidValueError(f"wrong SHA-256 checksum: {digest.hexdigest()} instead of {sha256}")


def download(
    path: str, urls: Sequence[str], sha256: Optional[str] = None, verify: Optional[Callable[[str], Any]] = None
) -> None:
    """Saves the first of `urls` that arrives intact. `verify` gets the file, and raises ValueError to reject it."""
    tf.io.gfile.makedirs(os.path.dirname(path) or ".")
    failures = []
    for url in urls:

        def attempt(partial: str, url: str = url) -> None:
            _fetch(url, partial, sha256)
            if verify:
                verify(partial)

        try:
            write_whole(path, attempt)
        except (OSError, ValueError, http.client.HTTPException) as error:
            failures.append(f"  {url}: {error}\n")
        else:
            print(f"Successfully downloaded {os.path.basename(path)} {tf.io.gfile.stat(path).length} bytes.")
            return
    raise DownloadError(
        f"{path} is missing and could not be downloaded.\n{''.join(failures)}Put the file there by hand."
    )


def maybe_download(filename: str, work_directory: Any, source_url: str) -> str:
    """The path of `filename` in `work_directory`, downloaded first if it is not there."""
    path = os.path.join(work_directory, filename)
    if not tf.io.gfile.exists(path):
        download(path, [source_url])
    return path
