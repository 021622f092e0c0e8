"""Takes nested fetches apart, and nests the results as `Session.run` does."""

import collections
from typing import Any, Iterator, List

_MAPPINGS = (dict, collections.OrderedDict)


def _is_sequence(fetches: Any) -> bool:
    kind = type(fetches)
    return kind is list or kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def leaves_of(fetches: Any) -> List[Any]:
    """Any container but a list, a tuple, a named tuple or a dict counts as a leaf, which nothing prepares."""
    if type(fetches) in _MAPPINGS:
        fetches = fetches.values()
    elif not _is_sequence(fetches):
        return [fetches]
    return [leaf for item in fetches for leaf in leaves_of(item)]


def nest_like(fetches: Any, results: Iterator[Any]) -> Any:
    kind = type(fetches)
    if kind in _MAPPINGS:
        return kind([(key, nest_like(item, results)) for key, item in fetches.items()])
    if not _is_sequence(fetches):
        return next(results)
    items = [nest_like(item, results) for item in fetches]
    return kind(items) if kind in (list, tuple) else kind(*items)
