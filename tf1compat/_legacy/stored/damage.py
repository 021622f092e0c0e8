"""Names the damaged file, where TensorFlow would only say "Read less bytes than requested"."""

import contextlib
import glob
import os
from typing import Any, Dict, Iterator, Optional

from tf1compat import errors
from tf1compat._backend import tf


class DamagedFileError(errors.Error, tf.errors.DataLossError):
    """Not an OutOfRangeError, which training loops take for the end of their input."""

    def __init__(self, file: str, detail: str) -> None:
        message = f"{file} is truncated or damaged: {detail}.\nCopy or download it again, or use an earlier one."
        tf.errors.DataLossError.__init__(self, None, None, message)
        self.args = (file, detail)

    def __reduce__(self) -> Any:
        return type(self), self.args


class UnparsableFileError(DamagedFileError, OSError):
    """1.15 raised an IOError for a graph's file that was text, but no graph."""


class UndecodableFileError(UnicodeDecodeError, DamagedFileError):
    """And this for one that was not even text."""

    # The built-in class comes first because OpError calls the constructor that follows its own, with no arguments.
    def __init__(self, file: str, detail: str) -> None:
        DamagedFileError.__init__(self, file, detail)

    def __str__(self) -> str:
        return self.message


def unreadable(file: str, detail: str, cause: Exception) -> DamagedFileError:
    """The error for a graph's file, which the `except` clause that caught `cause` catches too."""
    kind = UndecodableFileError if isinstance(cause, UnicodeDecodeError) else UnparsableFileError
    return kind(file, detail)


def as_text(path: Any) -> str:
    return tf.compat.as_str(os.fspath(path))


def _prefix(file_or_folder: Any) -> Optional[str]:
    path = as_text(file_or_folder)
    return tf.train.latest_checkpoint(path) if tf.gfile.IsDirectory(path) else path


def _data_sizes(prefix: str) -> Dict[str, int]:
    pattern = prefix if "://" in prefix else glob.escape(prefix)
    find = tf.gfile.Glob if "://" in prefix else glob.glob
    return {file: tf.gfile.Stat(file).length for file in sorted(find(f"{pattern}.data-*-of-?????"))}


def _is_unreadable(error: Exception) -> bool:
    # The reader reports a short file as an IndexError, and a bad table as a bare OpError.
    return type(error) in (IndexError, tf.errors.OpError, tf.errors.OutOfRangeError, tf.errors.DataLossError)


def _looks_whole(reader: Any, stored_bytes: int) -> bool:
    types = reader.get_variable_to_dtype_map()
    shapes = reader.get_variable_to_shape_map()
    numeric = [name for name, dtype in types.items() if dtype not in (tf.string, tf.variant)]
    return stored_bytes >= sum(tf.TensorShape(shapes[name]).num_elements() * types[name].size for name in numeric)


def check_checkpoint(file_or_folder: Any, thoroughly: bool = False) -> None:
    """Raises DamagedFileError if the checkpoint cannot be read. By default it only holds the sizes against the index.

    A checkpoint that is missing, or has the older format, is left to TensorFlow, whose errors name those.
    """
    prefix = file_or_folder and _prefix(file_or_folder)
    if not prefix or not tf.gfile.Exists(f"{prefix}.index"):
        return
    try:
        reader = tf.train.NewCheckpointReader(prefix)
    except (IndexError, tf.errors.OpError) as error:
        if not _is_unreadable(error):
            raise
        raise DamagedFileError(f"{prefix}.index", "it is not a whole checkpoint index") from None
    sizes = _data_sizes(prefix)
    if not sizes or (not thoroughly and _looks_whole(reader, sum(sizes.values()))):
        return
    for name in sorted(reader.get_variable_to_shape_map()):
        try:
            reader.get_tensor(name)
        except (IndexError, tf.errors.OpError) as error:
            if _is_unreadable(error):
                raise DamagedFileError(" or ".join(sizes), f"the variable {name!r} cannot be read") from None


@contextlib.contextmanager
def naming_damage(file_or_folder: Any) -> Iterator[None]:
    """If the block fails as it would on a damaged file, examines this checkpoint."""
    try:
        yield
    except (IndexError, tf.errors.OpError) as error:
        if _is_unreadable(error):
            check_checkpoint(file_or_folder, thoroughly=True)
        raise
