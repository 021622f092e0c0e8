"""Importing this gives pandas's tables the methods and arguments that they had up to 0.24."""

import functools
import sys
import warnings
from typing import List, Optional

import numpy as np

from tf1compat import _patches
from tf1compat._neighbours import members
from tf1compat._neighbours.kinds import Argument, Array, Function, Table
from tf1compat._neighbours.optional import needed
from tf1compat._neighbours.pandas_calls import RELEASE, frequency, in_nanoseconds, pd, renamed

_NUMERIC = "kurt mean median prod sem skew std var".split()
#: The order of the arguments that can now only be named.
_POSITIONAL = {
    "all": "axis bool_only skipna level",
    "any": "axis bool_only skipna level",
    "drop": "labels axis index columns level inplace errors",
    "drop_duplicates": "subset keep inplace",
    "dropna": "axis how thresh subset inplace",
    "interpolate": "method axis limit inplace",
    "pivot": "index columns values",
    "reset_index": "level drop inplace",
    "set_index": "keys drop append inplace",
    "sort_values": "by axis ascending inplace kind na_position",
}


def _as_matrix(table: Table, columns: Optional[List[object]] = None) -> Array:
    values = np.asarray(table if columns is None or table.ndim == 1 else table.reindex(columns=columns))
    return values if values.flags.writeable else values.copy(order="K")


def _is_position(key: Argument, labels: Table) -> bool:
    """Integers are positions, unless the labels are numbers."""
    if labels.get_level_values(0).inferred_type in ("floating", "integer", "mixed-integer", "mixed-integer-float"):
        return False
    parts = [key.start, key.stop] if isinstance(key, slice) else key if pd.api.types.is_list_like(key) else [key]
    return all(part is None or pd.api.types.is_integer(part) for part in parts)


class _Ix:
    def __init__(self, table: Table) -> None:
        self.table = table

    def _plan(self, key: Argument) -> Argument:
        """The indexer that serves, and the key for it."""
        keys = key if isinstance(key, tuple) and self.table.ndim == 2 else (key,)
        by_position = [_is_position(part, labels) for part, labels in zip(keys, self.table.axes)]
        if all(by_position) or not any(by_position):
            return self.table.iloc if by_position[0] else self.table.loc, key
        axes = zip(keys, self.table.axes, by_position)
        if all(labels.is_unique for labels in self.table.axes):
            return self.table.loc, tuple(labels[part] if counts else part for part, labels, counts in axes)
        places = [part if counts else pd.Series(range(len(labels)), labels).loc[part] for part, labels, counts in axes]
        return self.table.iloc, tuple(getattr(place, "values", place) for place in places)

    def __getitem__(self, key: object) -> object:
        indexer, key = self._plan(key)
        return indexer[key]

    def __setitem__(self, key: object, value: object) -> None:
        indexer, key = self._plan(key)
        indexer[key] = value


def _append(
    table: Table,
    other: Argument,
    ignore_index: bool = False,
    verify_integrity: bool = False,
    sort: Optional[bool] = None,
) -> Table:
    is_row = isinstance(other, (dict, pd.Series))
    if table.ndim == 2 and is_row:
        row = pd.Series(other)
        if row.name is None and not ignore_index:
            raise TypeError("Can only append a Series if ignore_index=True or if the Series has a name")
        other = row.to_frame().T.infer_objects()
        other = other[[*table.columns.intersection(row.index), *row.index.difference(table.columns)]]
    elif table.ndim == 2 and isinstance(other, list) and not (other and isinstance(other[0], pd.DataFrame)):
        other = pd.DataFrame(other)
    parts = [table, *other] if isinstance(other, (list, tuple)) else [table, other]
    if sort is None:  # columns that differed were sorted
        filled = [part.axes[-1] for part in parts if len(part.axes[-1])]
        sort = table.ndim == 2 and not is_row and any(not labels.equals(filled[0]) for labels in filled)
    joined = pd.concat(parts, ignore_index=ignore_index, verify_integrity=verify_integrity, sort=sort)
    return joined if len(table) else joined.infer_objects()


def _get_value(table: Table, *labels: object, takeable: bool = False) -> object:
    return (table.iat if takeable else table.at)[labels if table.ndim == 2 else labels[0]]


def _set_value(table: Table, *arguments: object, takeable: bool = False) -> Table:
    (table.iat if takeable else table.at)[arguments[:2] if table.ndim == 2 else arguments[0]] = arguments[-1]
    return table


def _sort_frame(
    table: Table, columns: object = None, axis: int = 0, ascending: object = True, **options: object
) -> Table:
    sort = table.sort_index if columns is None else functools.partial(table.sort_values, columns)
    return sort(axis=axis, ascending=ascending, **options)


def _convert_objects(table: Table, convert_dates: object = True, convert_numeric: bool = False) -> Table:
    if table.ndim == 2:
        return table.apply(_convert_objects, convert_numeric=convert_numeric)
    if convert_numeric and pd.api.types.is_string_dtype(table.dtype):
        numbers = pd.to_numeric(table, errors="coerce")
        if numbers.notna().any():
            return numbers
    return table.infer_objects()


def _mad(table: Table, axis: int = 0) -> Table:
    numbers = table.select_dtypes(["number", "bool"]) if table.ndim == 2 else table
    centred = numbers.sub(numbers.mean(axis=1), axis=0) if axis else numbers - numbers.mean()
    return centred.abs().mean(axis=axis)


def _from_csv(
    kind: type, path: object, header: object = 0, sep: str = ",", index_col: object = 0, **options: object
) -> Table:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Could not infer format")
        return pd.read_csv(path, header=header, sep=sep, index_col=index_col, **{"parse_dates": True, **options})


def _from_items(kind: Argument, items: Argument, columns: object = None, orient: str = "columns") -> Table:
    return (
        kind(dict(items), columns=columns)
        if orient == "columns"
        else kind.from_dict(dict(items), orient, columns=columns)
    )


def _by_name(names: str, real: Function, table: Table, *arguments: object, **options: object) -> Table:
    if len(arguments) > len(names.split()):
        return real(table, *arguments, **options)
    return real(table, **dict(zip(names.split(), arguments)), **options)


def _reduce(name: str, real: Function, table: Table, *arguments: object, **options: object) -> Table:
    """Takes `level`, and leaves out the columns that the reduction cannot take."""
    options.update(zip(["axis", "skipna", "level"], arguments))
    level = options.pop("level", None)
    if level is not None and not options.get("axis"):
        return getattr(table.groupby(level=level, sort=False), name)()
    if level is not None:
        options["level"] = level
    if name not in _NUMERIC and not options.get("axis"):
        return real(table, **options)
    return _of_numbers(real, table, **options)


def _of_numbers(real: Function, table: Table, *arguments: object, **options: object) -> Table:
    try:
        return real(table, *arguments, **options)
    except (TypeError, ValueError):
        if table.ndim == 1 or "numeric_only" in options:
            raise
    return real(table, *arguments, numeric_only=True, **options)


def _fillna(
    real: Function, table: Table, value: object = None, method: Optional[str] = None, **options: object
) -> Table:
    if RELEASE >= (3, 0) and options.get("inplace") and table.ndim == 1 and not table._mgr._has_no_reference(0):
        # pandas notices this by counting references, which the detour through here defeats.
        warnings.warn("In pandas 3, filling a column in place leaves its frame as it was: assign it.", stacklevel=3)
    if method is None:
        return real(table, value, **options)
    return getattr(table, {"pad": "ffill", "backfill": "bfill"}.get(method, method))(**options)


def _sort_index(real: Function, table: Table, *arguments: object, by: object = None, **options: object) -> Table:
    options.update(zip(["axis", "level", "ascending", "inplace"], arguments))
    return real(table, **options) if by is None else table.sort_values(by, **options)


def _to_csv(real: Function, table: Table, *arguments: object, **options: object) -> Optional[str]:
    options = renamed(options, line_terminator="lineterminator", path="path_or_buf")
    return _by_name("path_or_buf sep na_rep float_format columns header index", real, table, *arguments, **options)


def _resample(real: Function, table: Table, rule: object, how: object = None, **options: object) -> object:
    groups = real(table, frequency(rule), **options)
    return groups if how is None else groups.agg(how)


def _apply(real: Function, table: Table, *arguments: object, **options: object) -> Table:
    broadcast, reduce = options.pop("broadcast", None), options.pop("reduce", None)
    if broadcast or reduce:
        options["result_type"] = "broadcast" if broadcast else "reduce"
    return real(table, *arguments, **options)


def _replace_text(real: Function, texts: object, *arguments: object, **options: object) -> Table:
    """A pattern was a regular expression, unless it was one character."""
    options.update(zip(["pat", "repl", "n", "case", "flags", "regex"], arguments))
    pattern = options.get("pat")
    if not isinstance(pattern, dict):
        is_character = isinstance(pattern, str) and len(pattern) == 1
        options.setdefault("regex", not is_character or callable(options.get("repl")))
    return real(texts, **options)


def _sum_groups(real: Function, groups: Table, *arguments: object, **options: object) -> Table:
    """Text was left out, unless there was nothing else."""
    if not arguments and groups._obj_with_exclusions.select_dtypes(["number", "bool"]).shape[1]:
        options.setdefault("numeric_only", True)
    return real(groups, *arguments, **options)


def _value_counts(real: Function, series: Table, *arguments: object, **options: object) -> Table:
    return real(series, *arguments, **options).rename_axis(None).rename(series.name)


def _astype(real: Function, series: Table, *arguments: object, **options: object) -> Table:
    converted = real(series, *arguments, **options)
    is_count = series.dtype.kind in "Mm" and converted.dtype.kind in "iu"
    return real(in_nanoseconds(series), *arguments, **options) if is_count else converted


def _take_positions() -> None:
    """`series[0]` was its first item, unless the labels are numbers."""
    by_label = pd.Series.__getitem__

    @functools.wraps(by_label)
    def getitem(series: Table, key: object) -> object:
        try:
            return by_label(series, key)
        except KeyError:
            if not members.is_users(sys._getframe(1)) or not len(series) or not _is_position(key, series.index):
                raise
        return series.iloc[key]

    _patches.replace("old neighbours", pd.Series, "__getitem__", getitem)


def _add_removed() -> None:
    for kind in (pd.DataFrame, pd.Series):
        members.add(
            kind,
            append=_append,
            as_matrix=_as_matrix,
            clip_lower=lambda table, threshold, **options: table.clip(lower=threshold, **options),
            clip_upper=lambda table, threshold, **options: table.clip(upper=threshold, **options),
            convert_objects=_convert_objects,
            get_value=_get_value,
            get_values=_as_matrix,
            iteritems=kind.items,
            ix=property(_Ix),
            mad=_mad,
            reindex_axis=lambda table, labels, axis=0, **options: table.reindex(labels, axis=axis, **options),
            set_value=_set_value,
        )
    members.add(
        pd.DataFrame,
        applymap=getattr(pd.DataFrame, "map", None),
        from_csv=classmethod(_from_csv),
        from_items=classmethod(_from_items),
        icol=lambda table, position: table.iloc[:, position],
        irow=lambda table, position: table.iloc[position],
        lookup=lambda table, rows, columns: np.array([table.at[place] for place in zip(rows, columns)]),
        sort=_sort_frame,
    )
    is_monotonic = property(lambda labels: labels.is_monotonic_increasing)
    members.add(
        pd.Series,
        is_monotonic=is_monotonic,
        nonzero=lambda series: np.asarray(series).nonzero(),
        order=pd.Series.sort_values,
        ptp=lambda series: series.max() - series.min(),
        ravel=_as_matrix,
        reshape=lambda series, *shape: _as_matrix(series).reshape(*shape),
        sort=lambda series, inplace=True, **options: series.sort_values(inplace=inplace, **options),
    )
    members.add(pd.Index, contains=lambda labels, key: key in labels, get_values=_as_matrix, is_monotonic=is_monotonic)


def _adapt_changed() -> None:
    for name, names in _POSITIONAL.items():
        members.adapt(pd.DataFrame, name, functools.partial(_by_name, names))
    for kind in (pd.DataFrame, pd.Series):
        for name in (*_NUMERIC, "max", "min", "sum"):
            members.adapt(kind, name, functools.partial(_reduce, name))
        members.adapt(kind, "fillna", _fillna)
        members.adapt(kind, "to_csv", _to_csv)
    for name in ("corr", "cov", "quantile"):
        members.adapt(pd.DataFrame, name, _of_numbers)
    for name in ("mean", "median", "std", "var"):
        members.adapt(needed("pandas.core.groupby").DataFrameGroupBy, name, _of_numbers)
    members.adapt(pd.DataFrame, "apply", _apply)
    members.adapt(needed("pandas.core.groupby").DataFrameGroupBy, "sum", _sum_groups)
    members.adapt(pd.Series.str, "replace", _replace_text)
    members.adapt(pd.Series, "value_counts", _value_counts)


_add_removed()
if RELEASE >= (1, 0):
    members.adapt(pd.DataFrame, "sort_index", _sort_index)
    members.adapt(pd.DataFrame, "resample", _resample)
    members.adapt(pd.Series, "resample", _resample)
if (1, 0) <= RELEASE < (2, 0):
    members.adapt(pd.DataFrame, "append", lambda real, *arguments, **options: _append(*arguments, **options))
if RELEASE >= (2, 0):
    _adapt_changed()
if RELEASE >= (3, 0):
    _take_positions()
    members.adapt(pd.Series, "astype", _astype)
    # Text has the dtype `object` again.
    _patches.record("old neighbours")
    pd.set_option("future.infer_string", False)
