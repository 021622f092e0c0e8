"""Typed hyperparameters that a command line can override."""

import json
import numbers
import re
from typing import Any, Dict, Iterator, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._backend.contrib.messages import register_collection
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat._legacy.contrib.training.hparam_message import HParamDef
from tf1compat.errors import InvalidValueError

_ASSIGNMENT = re.compile(r"([a-zA-Z][\w.]*)(?:\[\s*(\d+)\s*\])?\s*=\s*(?:([^,\[]*)|\[([^\]]*)\])(?:$|,\s*)")
_TRUTH = {"true": True, "True": True, "false": False, "False": False}
# In this order, since a bool is also an int.
_STORED_AS: Any = ((bool, "bool"), (int, "int64"), ((str, bytes), "bytes"), (float, "float"))


def _assignments(text: str) -> Iterator[Tuple[str, ...]]:
    """Each as its name, its index, its single value and the inside of its list; None for the parts that it lacks."""
    position = 0
    while position < len(text):
        match = _ASSIGNMENT.match(text, position)
        if match is None:
            raise InvalidValueError(
                f"Malformed hyperparameter value: {text[position:]}\nWrite name=value or name=[a,b]."
            )
        position = match.end()
        yield match.groups()


def _read(name: str, kind: Any, text: str) -> Any:
    try:
        if kind is bool:
            return _TRUTH[text] if text in _TRUTH else bool(int(text))
        return kind(text)
    except ValueError:
        raise InvalidValueError(f"Could not parse hparam {name!r} of type {kind.__name__!r} from {text!r}.") from None


def parse_values(values: str, type_map: Dict[str, Any], ignore_unknown: bool = False) -> Dict[str, Any]:
    """Reads "a=1,b=[2,3],c[4]=5" as {"a": 1, "b": [2, 3], "c": {4: 5}}, with the types that `type_map` gives."""
    parsed: Dict[str, Any] = {}
    for name, index, single, several in _assignments(values):
        if name not in type_map:
            if ignore_unknown:
                continue
            raise InvalidValueError(f"Unknown hyperparameter type for {name}. Known: {', '.join(sorted(type_map))}.")
        if several is None:
            value = _read(name, type_map[name], single)
        elif index is None:
            value = [_read(name, type_map[name], item) for item in re.findall("[^ ,]+", several)]
        else:
            raise InvalidValueError(f"Assignment of a list to a list index: give {name}[{index}] a single value.")
        holder: Any = parsed if index is None else parsed.setdefault(name, {})
        key = name if index is None else int(index)
        if not isinstance(holder, dict) or key in holder:
            raise InvalidValueError(f"Multiple assignments to variable {name!r} in {values}")
        holder[key] = value
    return parsed


def _convert(name: str, kind: type, value: Any) -> Any:
    """`value` as a `kind`, where that loses nothing: an int may become a float, but not the reverse."""
    if type(value) is kind or kind is type(None):
        return value
    families: Any = ((str, bytes), numbers.Integral, numbers.Number)
    leaves_family = any(issubclass(kind, family) and not isinstance(value, family) for family in families)
    if leaves_family or issubclass(kind, bool) != isinstance(value, bool):
        raise InvalidValueError(f"Could not cast hparam {name!r} of type {kind.__name__!r} from value {value!r}.")
    return kind(value)


@never_calls("_get_kind_name")
class HParams:
    """Hyperparameters as attributes. Each keeps the type of its first value."""

    def __init__(self, hparam_def: Any = None, model_structure: Any = None, **kwargs: Any) -> None:
        # Subclasses and pickles rely on these two names. The first maps a name to (type, whether it is a list).
        self._hparam_types: Dict[str, Tuple[type, bool]] = {}
        self._model_structure = model_structure
        if hparam_def and kwargs:
            raise InvalidValueError("HParams takes either hparam_def or keyword values, not both.")
        if hparam_def:
            self._init_from_proto(hparam_def)
        for name, value in kwargs.items():
            self.add_hparam(name, value)

    def _init_from_proto(self, hparam_def: Any) -> None:
        for name, value in _unpack(hparam_def).items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        if getattr(self, name, None) is not None:
            raise InvalidValueError(f"Hyperparameter name is reserved: {name}\nTo change its value, use set_hparam.")
        is_list = isinstance(value, (list, tuple))
        if is_list and not value:
            raise InvalidValueError(f"Multi-valued hyperparameters cannot be empty: {name}")
        self._hparam_types[name] = (type(value[0] if is_list else value), is_list)
        setattr(self, name, value)

    def _checked(self, name: str, value: Any) -> Any:
        kind, is_list = self._hparam_types[name]
        if is_list != isinstance(value, list):
            wanted = "Must pass a list for multi-valued" if is_list else "Must not pass a list for single-valued"
            raise InvalidValueError(f"{wanted} parameter: {name}")
        return [_convert(name, kind, item) for item in value] if is_list else _convert(name, kind, value)

    def set_hparam(self, name: str, value: Any) -> None:
        setattr(self, name, self._checked(name, value))

    def del_hparam(self, name: str) -> None:
        if hasattr(self, name):
            delattr(self, name)
            self._hparam_types.pop(name)

    def parse(self, values: str) -> "HParams":
        kinds = {name: kind for name, (kind, _) in self._hparam_types.items()}
        return self.override_from_dict(parse_values(values, kinds))

    def parse_json(self, values_json: str) -> "HParams":
        return self.override_from_dict(json.loads(values_json))

    def override_from_dict(self, values_dict: Dict[str, Any]) -> "HParams":
        for name in values_dict:
            self.set_hparam(name, values_dict[name])
        return self

    def set_from_map(self, values_map: Dict[str, Any]) -> "HParams":
        return self.override_from_dict(values_map)

    def set_model_structure(self, model_structure: Any) -> None:
        self._model_structure = model_structure

    def get_model_structure(self) -> Any:
        return self._model_structure

    def values(self) -> Dict[str, Any]:
        return {name: getattr(self, name) for name in self._hparam_types}

    def get(self, key: str, default: Any = None) -> Any:
        """The value of `key`, if there is one. A default of the wrong type is an error even then."""
        if key not in self:
            return default
        if default is not None:
            self._checked(key, default)
        return getattr(self, key)

    def to_json(self, indent: Optional[int] = None, separators: Any = None, sort_keys: bool = False) -> str:
        return json.dumps(self.values(), sort_keys=sort_keys, separators=separators, indent=indent)

    def to_proto(self, export_scope: Optional[str] = None) -> Any:
        message = HParamDef()
        for name, (kind, is_list) in self._hparam_types.items():
            stored = next((stored for family, stored in _STORED_AS if issubclass(kind, family)), None)
            if stored is None:
                raise InvalidValueError(f"Unsupported parameter type: {kind}. Delete {name!r} before storing HParams.")
            items = getattr(self, name) if is_list else [getattr(self, name)]
            items = [tf.compat.as_bytes(item) if stored == "bytes" else item for item in items]
            if is_list:
                getattr(message.hparam[name], f"{stored}_list").value.extend(items)
            else:
                setattr(message.hparam[name], f"{stored}_value", items[0])
        return message

    @staticmethod
    def from_proto(hparam_def: Any, import_scope: Optional[str] = None) -> "HParams":
        return HParams(hparam_def)

    def __contains__(self, key: str) -> bool:
        return key in self._hparam_types

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.values().items())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({sorted(self.values().items())})"


def _unpack(hparam_def: Any) -> Dict[str, Any]:
    def plain(item: Any) -> Any:
        return item.decode() if isinstance(item, bytes) else item

    # AssertionError, as in 1.15.
    assert hasattr(hparam_def, "hparam"), f"HParams takes values by keyword, or an HParamDef. Not {hparam_def!r}."
    values = {}
    for name, holder in hparam_def.hparam.items():
        kind = holder.WhichOneof("kind")
        stored = getattr(holder, kind)
        values[name] = [plain(item) for item in stored.value] if kind.endswith("_list") else plain(stored)
    return values


register_collection("hparams", proto_type=HParamDef, to_proto=HParams.to_proto, from_proto=HParams.from_proto)
