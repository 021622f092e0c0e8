"""Frees a model of the files that it reads. TensorFlow 2 tells only a graph's initializers where its assets are."""

import os
from typing import Collection

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._export import network as net
from tf1compat._export.network import Network
from tf1compat._export.sources import MAX_BYTES, Source
from tf1compat._graph.functions import producer


def point_at_assets(network: Network, source: Source) -> None:
    for tensor, path in source.assets().items():
        if producer(tensor) in network.nodes:
            net.as_constant(network.maker(tensor), np.array(os.fsencode(path), object), tf.string)


def embed(network: Network, names: Collection[str], fed: Collection[str]) -> None:
    """A file of a fixed name becomes a constant. A table is filled when the model is loaded, not by a call."""
    for node in (network.nodes[name] for name in names):
        if net.initializes_a_table(network, node):
            net.become(node, "NoOp", [])
        elif node.op == "ReadFile":
            path = net.data_inputs(node)[0]
            while path not in fed and network.maker(path).op in ("Identity", "PlaceholderWithDefault"):
                path = net.data_inputs(network.maker(path))[0]
            if network.maker(path).op == "Const" and path not in fed:
                file = tf.make_ndarray(network.maker(path).attr["value"].tensor).item()
                if os.path.getsize(file) > MAX_BYTES:
                    raise errors.UnsupportedError(f"{os.fsdecode(file)} is over 2 GB, which no graph can hold.")
                net.become(node, "Const", net.control_inputs(network.maker(path)))
                with open(file, "rb") as stream:
                    net.as_constant(node, np.array(stream.read(), object), tf.string)


def refuse_other_uses(network: Network, source: Source, contents: net.Contents) -> None:
    """The check could not notice them, since the files are still there."""
    declared = [*source.assets(), *source.collection("asset_filepaths", "node_list")]
    holders = [producer(tensor) for tensor in declared if producer(tensor) in network.nodes]
    paths = set(map(os.fsencode, source.assets().values()))
    holders += [name for name, (value, *_) in contents.items() if isinstance(value, bytes) and value in paths]
    for name in holders:
        raise errors.UnsupportedError(
            f"each call uses the path of a file (node {name!r}) in a way that cannot go along. Name a tensor after "
            "that use in --inputs."
        )
