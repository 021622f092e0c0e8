"""h5py 2's files, groups, datasets and attributes.

What is reached from a file that the user's code opened has these classes. A library's own files are not affected.
"""

import abc
import functools
from typing import Optional

import h5py
import numpy as np

from tf1compat._neighbours.kinds import Argument, Array, DTypeLike, Function, Note
from tf1compat._neighbours.kinds import File as Path


class _StandsForBase(abc.ABCMeta):
    """To `isinstance`, each class of this module is h5py's."""

    def __instancecheck__(cls, instance: object) -> bool:
        if cls.__module__ == __name__:
            return isinstance(instance, getattr(h5py, cls.__name__))
        return super().__instancecheck__(instance)


def _old(node: Argument) -> Argument:
    if type(node) in _OLD_CLASSES:
        node.__class__ = _OLD_CLASSES[type(node)]
    return node


def _giving_old(real: Function) -> Function:
    return functools.wraps(real)(lambda *arguments, **options: _old(real(*arguments, **options)))


def _variable_encoding(dtype: DTypeLike) -> Optional[str]:
    """The encoding of strings of variable length. h5py 2 gave str for UTF-8, and bytes for ASCII."""
    strings = h5py.check_string_dtype(dtype.base)
    return strings.encoding if strings and strings.length is None else None


def _each(convert: Function, values: Array) -> Array:
    if not isinstance(values, np.ndarray):
        return convert(values)
    values.flat = [convert(value) for value in values.flat]
    return values


def _encoded(value: object) -> object:
    return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value


def _decoded(value: object) -> object:
    return value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value


def _as_text(values: Array, dtype: DTypeLike) -> Array:
    if dtype.names:
        found = getattr(getattr(values, "dtype", None), "names", None)
        for name in found or ():
            values[name] = _as_text(values[name], dtype[name])
        return values
    return _each(_decoded, values) if _variable_encoding(dtype) == "utf-8" else values


def _storable(data: Argument, dtype: DTypeLike) -> Argument:
    """A list of bytes was stored as strings of one length."""
    first = data
    while isinstance(first, (list, tuple)) and first:
        first = first[0]
    return np.asarray(data) if dtype is None and first is not data and isinstance(first, bytes) else data


class AttributeManager(h5py.AttributeManager, metaclass=_StandsForBase):
    def __getitem__(self, name: str) -> Array:
        value = super().__getitem__(name)
        if isinstance(value, str) or (isinstance(value, np.ndarray) and value.dtype.hasobject):
            if _variable_encoding(self.get_id(name).dtype) == "ascii":
                return _each(_encoded, value)
        return value

    def create(self, name: str, data: Argument, shape: Argument = None, dtype: DTypeLike = None) -> None:
        super().create(name, _storable(data, dtype), shape, dtype)


class _Node:
    attrs = property(lambda self: _old(super(_Node, self).attrs))  # type: ignore[misc]
    file = property(lambda self: _old(super(_Node, self).file))  # type: ignore[misc]


class _Converted:
    """What `dataset.astype` gives: today's view, which is also the old context in which reads are converted."""

    def __init__(self, dataset: "Dataset", dtype: DTypeLike) -> None:
        self._dataset, self._view = dataset, h5py.Dataset(dataset.id).astype(dtype)

    def __getattr__(self, name: str) -> object:
        return getattr(self._view, name)

    def __getitem__(self, index: Argument) -> Array:
        return self._view[index]

    def __len__(self) -> int:
        return len(self._dataset)

    def __enter__(self) -> None:
        self._dataset._converted = self

    def __exit__(self, *error: object) -> None:
        self._dataset._converted = None


class Dataset(_Node, h5py.Dataset, metaclass=_StandsForBase):
    _converted: Optional[_Converted] = None
    value = property(lambda self: self[()])

    def __getitem__(self, index: Argument, *rest: object, **options: object) -> Array:
        if self._converted is not None:
            return self._converted[index]
        values = super().__getitem__(index, *rest, **options)
        if not isinstance(values, bytes) and not getattr(getattr(values, "dtype", None), "hasobject", False):
            return values
        fields = [part for part in (index if isinstance(index, tuple) else [index]) if isinstance(part, str)]
        return _as_text(values, self.dtype[fields[0]] if len(fields) == 1 else self.dtype)

    def __array__(self, *arguments: object, **options: object) -> Array:
        values = super().__array__(*arguments, **options)
        return _as_text(values, self.dtype) if values.dtype.hasobject else values

    def astype(self, dtype: DTypeLike) -> _Converted:
        return _Converted(self, dtype)

    def asstr(self, *arguments: object, **options: object) -> object:
        return h5py.Dataset(self.id).asstr(*arguments, **options)


class Group(_Node, h5py.Group, metaclass=_StandsForBase):
    __getitem__ = _giving_old(h5py.Group.__getitem__)
    get = _giving_old(h5py.Group.get)
    create_group = _giving_old(h5py.Group.create_group)

    def create_dataset(
        self, name: str, shape: Argument = None, dtype: DTypeLike = None, data: Argument = None, **options: object
    ) -> Dataset:
        if data is None and dtype is None:
            dtype = "f"
        # h5py 3.0 alone refuses a name in bytes.
        return _old(super().create_dataset(_decoded(name), shape, dtype, _storable(data, dtype), **options))


class File(Group, h5py.File):
    fid = property(lambda self: self.id)

    def __init__(self, name: Path, mode: Optional[str] = None, *arguments: object, **options: object) -> None:
        """Without a mode, a file was opened for writing if possible, else for reading, else created."""
        first_error = None
        for attempt in [mode] if mode else ["r+", "r", "w-"]:
            try:
                super().__init__(name, attempt, *arguments, **options)
                return
            except OSError as error:
                first_error = first_error or error
        raise first_error  # type: ignore[misc]


_OLD_CLASSES = {getattr(h5py, old.__name__): old for old in (AttributeManager, Dataset, File, Group)}


def same_name(real: type, note: Note) -> type:
    note("behaves as in h5py 2")
    return _OLD_CLASSES[real]
