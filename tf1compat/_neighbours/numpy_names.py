"""Names that NumPy 1.18 had, and that have no public successor on every later release."""

import functools
import inspect
import sys
import warnings
from typing import Callable, Dict, List, Optional, Sequence

import numpy as np

from tf1compat._neighbours.kinds import Argument, Array, ArrayLike, DTypeLike, File, Function, Number

NINF, NZERO, PZERO = -np.inf, -0.0, 0.0
CLIP, WRAP, RAISE = 0, 1, 2
MAY_SHARE_BOUNDS, MAY_SHARE_EXACT = 0, -1
ALLOW_THREADS, BUFSIZE, MAXDIMS = 1, 8192, 32

# Where NumPy 2 keeps what NumPy 1 has at its top.
_HOMES = {
    **dict.fromkeys(
        "AxisError ComplexWarning ModuleDeprecationWarning RankWarning TooHardError VisibleDeprecationWarning".split(),
        "exceptions",
    ),
    "DataSource": "lib.npyio",
    "byte_bounds": "lib.array_utils",
    "tracemalloc_domain": "lib",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return vars(np).get(name) or functools.reduce(getattr, [*_HOMES[name].split("."), name], np)


sctypes: Dict[str, List[type]] = {
    "int": [np.int8, np.int16, np.int32, np.int64],
    "uint": [np.uint8, np.uint16, np.uint32, np.uint64],
    "float": [np.float16, np.float32, np.float64, np.longdouble],
    "complex": [np.complex64, np.complex128, np.clongdouble],
    "others": [bool, object, bytes, str, np.void],
}


class _ByScalarType(dict):
    """A table by scalar type that takes any spelling of a dtype."""

    def __init__(self, make: Callable[[type], object]) -> None:
        super().__init__((kind, make(kind)) for kind in set(np.sctypeDict.values()))

    def __getitem__(self, key: DTypeLike) -> object:
        return super().__getitem__(np.dtype(key).type)


cast = _ByScalarType(lambda kind: lambda values: np.asarray(values).astype(kind))
nbytes = _ByScalarType(lambda kind: np.dtype(kind).itemsize)


def alen(a: ArrayLike) -> int:
    try:
        return len(a)
    except TypeError:
        return len(np.atleast_1d(a))


def asfarray(a: ArrayLike, dtype: DTypeLike = np.float64) -> Array:
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else np.float64)


def asscalar(a: ArrayLike) -> Number:
    return a.item()


def fastCopyAndTranspose(a: ArrayLike) -> Array:
    return np.asarray(a).T.copy()


def in1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, invert: bool = False) -> Array:
    return np.isin(ar1, ar2, assume_unique=assume_unique, invert=invert).ravel()


def msort(a: ArrayLike) -> Array:
    return np.sort(a, axis=0)


def trapz(y: ArrayLike, x: ArrayLike = None, dx: ArrayLike = 1.0, axis: int = -1) -> Array:
    return (vars(np).get("trapezoid") or vars(np)["trapz"])(y, x, dx, axis)


def obj2sctype(rep: DTypeLike, default: DTypeLike = None) -> DTypeLike:
    if issubclass_(rep, np.generic):
        return rep
    try:
        return (rep.dtype if isinstance(rep, np.ndarray) else np.dtype(rep)).type
    except (TypeError, ValueError):
        return default


def issctype(rep: DTypeLike) -> bool:
    return isinstance(rep, (type, np.dtype)) and obj2sctype(rep) not in (None, np.object_)


def issubclass_(arg1: DTypeLike, arg2: DTypeLike) -> bool:
    try:
        return issubclass(arg1, arg2)
    except TypeError:
        return False


def issubsctype(arg1: DTypeLike, arg2: DTypeLike) -> bool:
    return issubclass(obj2sctype(arg1), obj2sctype(arg2))


def sctype2char(sctype: DTypeLike) -> str:
    kind = obj2sctype(sctype)
    if kind is None:
        raise ValueError("unrecognized type")
    return np.dtype(kind).char


def maximum_sctype(t: DTypeLike) -> DTypeLike:
    kind = obj2sctype(t)
    if kind is None:
        return t
    family = {"i": "int", "u": "uint", "f": "float", "c": "complex"}.get(np.dtype(kind).kind)
    return sctypes[family][-1] if family else kind


def find_common_type(array_types: Sequence[DTypeLike], scalar_types: Sequence[DTypeLike]) -> DTypeLike:
    """Scalars count only when they are of a higher kind than the arrays."""
    of_arrays, of_scalars = (np.result_type(*types) if len(types) else None for types in (array_types, scalar_types))
    if of_arrays is None or of_scalars is None:
        return of_scalars if of_arrays is None else of_arrays
    rank = "buifcSUVOMm".index
    return np.promote_types(of_arrays, of_scalars) if rank(of_scalars.kind) > rank(of_arrays.kind) else of_arrays


def ndfromtxt(fname: File, **kwargs: object) -> Array:
    return np.genfromtxt(fname, **{"encoding": "bytes", **kwargs, "usemask": False})


def mafromtxt(fname: File, **kwargs: object) -> Array:
    return np.genfromtxt(fname, **{"encoding": "bytes", **kwargs, "usemask": True})


def recfromtxt(fname: File, **kwargs: object) -> Array:
    from numpy.ma.mrecords import MaskedRecords

    rows = np.genfromtxt(fname, **{"dtype": None, "encoding": "bytes", **kwargs})
    return rows.view(MaskedRecords if kwargs.get("usemask") else np.recarray)


def recfromcsv(fname: File, **kwargs: object) -> Array:
    return recfromtxt(fname, **{"case_sensitive": "lower", "delimiter": ",", "names": True, **kwargs})


def disp(mesg: object, device: File = None, linefeed: bool = True) -> None:
    print(mesg, end="\n" if linefeed else "", file=device, flush=True)


def source(object: Argument, output: File = None) -> None:
    try:
        text = f"In file: {inspect.getsourcefile(object)}\n\n{inspect.getsource(object)}"
    except (OSError, TypeError):
        text = "Not available for this object."
    print(text, file=output or sys.stdout)


def deprecate(
    func: Optional[Function] = None,
    old_name: Optional[str] = None,
    new_name: Optional[str] = None,
    message: Optional[str] = None,
) -> Function:
    if func is None:
        return functools.partial(deprecate, old_name=old_name, new_name=new_name, message=message)
    warning = f"`{old_name or func.__name__}` is deprecated" + (f", use `{new_name}` instead!" if new_name else "!")

    @functools.wraps(func)
    def warn_and_call(*arguments: object, **options: object) -> object:
        warnings.warn(f"{warning}\n{message}" if message else warning, DeprecationWarning, stacklevel=2)
        return func(*arguments, **options)

    return warn_and_call


def deprecate_with_doc(msg: str) -> Function:
    return deprecate(message=msg)
