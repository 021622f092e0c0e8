"""Pickles in which our classes go by their TensorFlow 1.15 module names."""

import io
import os
import pickle
import pickletools
from typing import Any, Dict

from tf1compat._backend import tf
from tf1compat._legacy.contrib.learn.files import write_whole
from tf1compat.errors import InvalidValueError

#: The last protocol that names a class in one instruction and has no frames, so that names can be swapped.
_PROTOCOL = 3


def save(value: Any, filename: Any, old_modules: Dict[Any, str]) -> None:
    renamed = {f"{item.__module__} {item.__name__}": f"c{old}\n{item.__name__}\n" for item, old in old_modules.items()}
    content = pickle.dumps(value, _PROTOCOL)
    pieces, copied = [], 0
    for instruction, argument, position in pickletools.genops(content):
        if instruction.name == "GLOBAL" and argument in renamed and position is not None:
            pieces += [content[copied:position], renamed[argument].encode()]
            copied = position + len(f"c{argument}\n")
    pieces.append(content[copied:])

    def write(path: str) -> None:
        with tf.io.gfile.GFile(path, "wb") as file:
            file.write(b"".join(pieces))

    write_whole(os.fspath(filename), write)


def load(filename: Any, old_modules: Dict[Any, str]) -> Any:
    ours = {(old, item.__name__): item for item, old in old_modules.items()}

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return ours.get((module.replace("tensorflow_core.", "tensorflow."), name)) or super().find_class(
                module, name
            )

    with tf.io.gfile.GFile(os.fspath(filename), "rb") as file:
        content = file.read()
    try:
        try:
            return Unpickler(io.BytesIO(content), encoding="utf-8").load()
        except UnicodeDecodeError:  # Python 2 kept words as bytes, in whatever encoding the corpus had
            return Unpickler(io.BytesIO(content), encoding="latin-1").load()
    except (EOFError, IndexError, KeyError, ValueError, pickle.UnpicklingError) as error:
        raise InvalidValueError(
            f"{filename} is truncated or is not a saved vocabulary ({error}).\nFit the vocabulary and save it again."
        ) from None
