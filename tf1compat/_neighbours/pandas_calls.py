"""pandas's removed functions, and adapters for those that take less than in 0.24. See `numpy_calls` for the form."""

import re
from collections.abc import Mapping
from typing import Optional

import numpy as np

from tf1compat._neighbours import era
from tf1compat._neighbours.kinds import Argument, Array, ArrayLike, Function, Namespace, Note, Table
from tf1compat._neighbours.optional import needed

pd = needed("pandas")
RELEASE = tuple(int(part) for part in pd.__version__.split(".")[:2])

_FREQUENCIES = dict(
    A="YE", AS="YS", BM="BME", BQ="BQE", H="h", L="ms", M="ME", N="ns", Q="QE", S="s", T="min", U="us", Y="YE"
)


def frequency(text: Argument) -> object:
    if not isinstance(text, str) or RELEASE < (2, 2):
        return text
    return re.sub(
        r"(?<![A-Za-z-])([A-Z]+|[dw])(?![A-Za-z])", lambda unit: _FREQUENCIES.get(unit[0], unit[0].upper()), text
    )


def renamed(options: Namespace, **new_names: str) -> Namespace:
    return {new_names.get(name, name): value for name, value in options.items()}


def read_csv(real: Function, note: Note) -> Function:
    def adapted(filepath_or_buffer: object, *arguments: object, **options: Argument) -> Table:
        options = renamed(options, skip_footer="skipfooter")
        options.update(zip("sep delimiter header names index_col usecols squeeze prefix".split(), arguments))
        for idle in ("infer_datetime_format", "mangle_dupe_cols", "tupleize_cols", "verbose"):
            if idle != "mangle_dupe_cols" or options.get(idle):
                options.pop(idle, None)
        if options.pop("delim_whitespace", False):
            options["delimiter"] = r"\s+"
        if options.get("delimiter") is not None:
            options["sep"] = options.pop("delimiter")
        if options.get("sep") == "\n":
            options["sep"] = "\x01"  # no line holds it either
        if type(options.get("header")) is int and options["header"] == -1:
            options["header"] = None
        if RELEASE >= (1, 3):
            warns = options.pop("warn_bad_lines", True)
            if not options.pop("error_bad_lines", True):
                options["on_bad_lines"] = "warn" if warns else "skip"
        if RELEASE >= (2, 0):
            _keep_the_word_none(options)
        squeeze, prefix = options.pop("squeeze", False), options.pop("prefix", None)
        parser = options.pop("date_parser", None) if RELEASE >= (2, 0) else None
        dates = options.pop("parse_dates", False) if parser else False
        if dates and not isinstance(dates, bool) and any(not isinstance(item, (int, str)) for item in dates):
            raise TypeError("date_parser no longer joins columns: use pandas.to_datetime after reading")

        def finished(table: Table) -> Table:
            if prefix and list(table.columns) == list(range(table.shape[1])):
                table = table.add_prefix(prefix)
            if parser and dates:
                _parse_dates(table, dates, parser, options.get("index_col"))
            return table.squeeze("columns") if squeeze else table

        table = real(filepath_or_buffer, **options)
        if not (squeeze or prefix or dates):
            return table
        note("takes `squeeze`, `prefix` and `date_parser`")
        return finished(table) if isinstance(table, pd.DataFrame) else map(finished, table)

    return adapted


def _keep_the_word_none(options: Namespace) -> None:
    own = options.get("na_values")
    if options.get("keep_default_na", True) and not isinstance(own, dict):
        listed = [] if own is None else own if pd.api.types.is_list_like(own) else [own]
        usual = needed("pandas._libs.parsers").STR_NA_VALUES - {"None"}
        options.update(keep_default_na=False, na_values=[*usual, *listed])


def in_nanoseconds(times: Table) -> Table:
    """The only unit that there was, which shows when times become integers."""
    holder = times.dt if isinstance(times, pd.Series) and times.dtype.kind in "Mm" else times
    try:
        return holder.as_unit("ns") if hasattr(holder, "as_unit") else times
    except ValueError:  # too far from 1970
        return times


def to_datetime(real: Function, note: Note) -> Function:
    return lambda *arguments, **options: in_nanoseconds(real(*arguments, **options))


def _parse_dates(table: Table, dates: Argument, parser: Function, index_col: Argument) -> None:
    names = list(table.columns)
    if index_col is not None and index_col is not False:
        if not isinstance(index_col, int) and not all(isinstance(item, str) for item in np.atleast_1d(dates).tolist()):
            if dates is not True:
                raise TypeError("date_parser needs columns by name here: use pandas.to_datetime after reading")
        names.insert(index_col if isinstance(index_col, int) else 0, table.index.name)
    for item in [table.index.name] if dates is True else dates:
        name = names[item] if isinstance(item, int) else item
        if name in table.columns:
            table[name] = pd.to_datetime([parser(str(text)) for text in table[name]])
        elif index_col is not None:
            table.index = pd.to_datetime([parser(str(text)) for text in table.index]).rename(name)


def read_excel(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, **options: object) -> Table:
        options.pop("encoding", None)  # had no effect
        return real(
            *arguments, **renamed(options, sheetname="sheet_name", parse_cols="usecols", skip_footer="skipfooter")
        )

    return adapted


def _are_unaligned(tables: Argument, axis: object) -> bool:
    other_axis = int(axis in (0, "index"))
    labels = [table.axes[other_axis] for table in tables if len(getattr(table, "axes", ())) > other_axis]
    return any(not found.equals(labels[0]) for found in labels)


def concat(real: Function, note: Note) -> Function:
    def adapted(
        objs: Argument, axis: object = 0, join: str = "outer", join_axes: Argument = None, **options: object
    ) -> Table:
        if join == "outer" and era.old_defaults("pandas.concat", RELEASE, 0, options):
            objs = objs if isinstance(objs, (Mapping, pd.DataFrame, pd.Series)) else list(objs)
            if _are_unaligned(objs.values() if isinstance(objs, Mapping) else objs, axis):
                note("sorts labels that differ")
                options["sort"] = True
        joined = real(objs, axis=axis, join=join, **options)
        if join_axes is None:
            return joined
        note("takes `join_axes`")
        return joined.reindex(join_axes[0], axis=1 if axis in (0, "index") else 0)

    return adapted


def get_dummies(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, dtype: object = None, **options: object) -> Table:
        note("gives uint8")
        return real(*arguments, dtype=np.uint8 if dtype is None else dtype, **options)

    return adapted


def date_range(real: Function, note: Note) -> Function:
    def adapted(*arguments: object, closed: Optional[str] = None, **options: object) -> object:
        options.update(zip(["start", "end", "periods", "freq", "tz", "normalize", "name"], arguments))
        if "freq" in options:
            options["freq"] = frequency(options["freq"])
        return real(**options, **({"inclusive": closed} if closed else {}))

    return adapted


def value_counts(values: ArrayLike, sort: bool = True, ascending: bool = False, **options: object) -> Table:
    return pd.Series(values).value_counts(sort=sort, ascending=ascending, **options)


def TimeGrouper(freq: str = "min", **options: object) -> object:
    return pd.Grouper(freq=frequency(freq), **options)


def _windowed(kind: str, statistic: str, names: str) -> Function:
    """`rolling_mean(arg, window)` is `arg.rolling(window).mean()`, and arrays stay arrays."""

    def function(arg: ArrayLike, *arguments: object, **options: Argument) -> Array:
        options.update(zip(names.split(), arguments))
        if options.pop("freq", None) is not None:
            raise TypeError("`freq` was removed: resample first")
        own: Namespace = {
            name: options.pop(name) for name in ("args", "bias", "ddof", "func", "kwargs", "other") if name in options
        }
        quantile = [options.pop("quantile")] if "quantile" in options else []
        if statistic == "apply":
            own["raw"] = True
        is_table = isinstance(arg, (pd.Series, pd.DataFrame))
        table = arg if is_table else (pd.Series if np.ndim(arg) == 1 else pd.DataFrame)(arg)
        if statistic == "count":
            options["min_periods"] = 0
        result = getattr(getattr(table, kind)(**options), statistic)(*quantile, **own)
        return result if is_table else result.values.copy()

    return function


def __getattr__(name: str) -> Function:
    kind, _, statistic = name.partition("_")
    if name in ("ewma", "ewmstd", "ewmvar"):
        rest = "freq adjust" if name == "ewma" else "bias freq"
        return _windowed("ewm", name[3:] if name != "ewma" else "mean", f"com span halflife alpha min_periods {rest}")
    if kind not in ("expanding", "rolling"):
        raise AttributeError(name)
    before = "other" if statistic in ("corr", "cov") else ""
    after = {"apply": "func", "quantile": "quantile"}.get(statistic, "")
    return _windowed(kind, statistic, f"{before} {'window' * (kind == 'rolling')} {after} min_periods freq center")
