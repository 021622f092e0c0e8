"""What the repairs share."""

from typing import Any

from tf1compat import _repairs, errors


def in_force(path: str, what: str) -> bool:
    """Whether the repair of `tf.<path>` applies. Asked at each call, so that layers and contrib obey it too."""
    if _repairs.is_off(path):
        return False
    _repairs.note(f"tf.{path}", what)
    return True


def either(name: str, value: Any, old_name: str, old_value: Any) -> Any:
    """The value of an argument that has two spellings."""
    if old_value is None:
        return value
    if value is not None:
        raise errors.InvalidValueError(f"Cannot specify both '{old_name}' and '{name}'.\nPass only one of them.")
    return old_value
