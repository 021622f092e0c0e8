"""When the user's code was written, which decides what a default that has changed since means."""

from typing import Dict, Iterable, Tuple

from tf1compat._catalog.python_names import defaults

#: As in "2018-04-10"; empty where it is not known.
date = ""


def is_before(change: str) -> bool:
    return "" < date < change


def old_defaults(path: str, release: Tuple[int, ...], positional: int, keywords: Iterable[str]) -> Dict[str, object]:
    """The arguments that a call leaves out, with the values that they had in the code's time."""
    rows = defaults.left_out(path, positional, list(keywords))
    rows = [row for row in rows if row.since <= release and (not row.until or release < row.until)]
    return {row.argument: row.old for row in rows if is_before(row.date)}
