"""Puts placeholders where the inputs are, and constants where the user has fixed a value."""

import fnmatch
import json
from typing import Dict, List, Sequence

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._export import network as net
from tf1compat._export.network import Network
from tf1compat._export.signatures import Signature, existing
from tf1compat._export.suggestions import shown
from tf1compat._graph.functions import producer
from tf1compat._types import DType, Message, Shape

Signatures = Dict[str, Signature]
_SOURCES = {*net.PLACEHOLDERS, "PlaceholderWithDefault", "Const"}


def fitted(value: np.ndarray, dtype: DType, shape: Shape, what: str) -> np.ndarray:
    """The user's value as an array for such a tensor. Raises rather than change a number's kind or range."""
    if not shape.is_compatible_with(value.shape):
        raise errors.InvalidValueError(f"{what} has the shape {shown(value.shape)}, not {shown(shape)}.")
    if dtype == tf.string and value.dtype.kind in "SU":
        return np.array([tf.compat.as_bytes(each) for each in value.ravel().tolist()], object).reshape(value.shape)
    if dtype != tf.string and value.dtype.kind in ("biufc" if dtype.is_complex else "biuf"):
        with np.errstate(invalid="ignore"):
            cast = value.astype(dtype.as_numpy_dtype)
        if dtype.is_floating or dtype.is_complex or np.array_equal(cast, value):
            return cast
    raise errors.InvalidValueError(f"{what} holds values that are no {dtype.name}.")


def _type_of(network: Network, tensor: str) -> DType:
    node, dtype = network.maker(tensor), network.dtype(tensor)
    if node.op in net.VARIABLES:
        reads = [user.name for user, _ in network.consumers()[tensor] if user.op in ("Identity", "ReadVariableOp")]
        raise errors.InvalidValueError(f"{node.name!r} is a variable. Name what reads it: {', '.join(reads)}.")
    if dtype is None or dtype in (tf.resource, tf.variant):
        raise errors.InvalidValueError(f"{tensor!r} is no array that a caller could pass. Name a later tensor.")
    return dtype


def _shape_of(network: Network, tensor: str) -> Shape:
    node = network.maker(tensor)
    if node.op not in _SOURCES and "_output_shapes" in node.attr:
        return tf.TensorShape(node.attr["_output_shapes"].list.shape[net.output_index(tensor)])
    try:
        return net.imported(network.part(network.needed([tensor]))).get_tensor_by_name(tensor).shape
    except errors.UnsupportedError:
        return tf.TensorShape(None)


def _stand_in(network: Network, signatures: Signatures, tensor: str) -> Message:
    """The node that all users of the tensor read from now on. The caller makes an op of it."""
    if network.maker(tensor).op in _SOURCES:
        return network.maker(tensor)
    new = network.add(tensor.replace(":", "_"), "NoOp")
    for user, index in network.consumers()[tensor]:
        user.input[index] = new.name
    for signature in signatures.values():
        for keys in (signature.inputs, signature.outputs):
            keys.update({key: f"{new.name}:0" for key in keys if keys[key] == tensor})
    return new


def _meant(network: Network, signatures: Signatures, name: str) -> List[str]:
    if "*" in name:
        found = [f"{each}:0" for each in fnmatch.filter(network.nodes, name) if network.nodes[each].op in _SOURCES]
        if not found:
            raise errors.InvalidValueError(f"--set: no placeholder or constant is called {name!r}.")
        return found
    by_key = {signature.inputs[name] for signature in signatures.values() if name in signature.inputs}
    return sorted(by_key) or [existing(network, name)]


def _parsed(text: str, dtype: DType) -> np.ndarray:
    try:
        return np.array(text if dtype == tf.string else json.loads(text.lower()))
    except ValueError:
        return np.array(text)


def fix_values(network: Network, signatures: Signatures, settings: Sequence[str]) -> None:
    """Each setting is NAME=VALUE."""
    for setting in settings:
        name, has_value, text = setting.partition("=")
        if not has_value:
            raise errors.InvalidValueError(f"--set takes NAME=VALUE, not {setting!r}.")
        for tensor in _meant(network, signatures, name):
            dtype = _type_of(network, tensor)
            value = fitted(_parsed(text, dtype), dtype, _shape_of(network, tensor), f"--set {setting}")
            for signature in signatures.values():
                for key in [key for key, each in signature.inputs.items() if each == tensor]:
                    del signature.inputs[key]
            net.as_constant(_stand_in(network, signatures, tensor), value, dtype)


def cut_at_inputs(network: Network, signatures: Signatures) -> None:
    """A tensor that one signature takes and another computes stays as it is: a loader can feed it all the same."""
    computed = set()
    for signature in signatures.values():
        fed = set(signature.inputs.values())
        names = network.needed(signature.outputs.values(), fed)
        read = {source for name in names for source in net.data_inputs(network.nodes[name])}
        computed |= read.union(signature.outputs.values()) - fed
    inputs = sorted({tensor for signature in signatures.values() for tensor in signature.inputs.values()} - computed)
    inputs = [tensor for tensor in inputs if network.maker(tensor).op not in net.PLACEHOLDERS]
    specs = [(_type_of(network, tensor), _shape_of(network, tensor)) for tensor in inputs]
    for tensor, (dtype, shape) in zip(inputs, specs):
        node = _stand_in(network, signatures, tensor)
        net.become(node, "Placeholder", [])
        node.attr["dtype"].type = dtype.as_datatype_enum
        node.attr["shape"].shape.CopyFrom(shape.as_proto())
        # To wait for an input is not to run what used to make it.
        old = f"^{producer(tensor)}"
        for user in network.nodes.values():
            if old in user.input:
                user.input[:] = [f"^{node.name}" if source == old else source for source in user.input]
