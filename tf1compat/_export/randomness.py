"""Makes random ops draw the same numbers in two processes."""

import zlib

from tf1compat._backend.exporting import op_definition
from tf1compat._export.network import attribute, every_node
from tf1compat._types import Message


def _draws(node: Message) -> bool:
    return {"seed", "seed2"} <= {each.name for each in getattr(op_definition(node.op), "attr", ())}


def pin_seeds(graph_def: Message) -> int:
    """Seeds each random op that has no seed, by its name. Returns the number of all random ops."""
    nodes = list(filter(_draws, every_node(graph_def)))
    for node in nodes:
        if not attribute(node, "seed").i and not attribute(node, "seed2").i:
            node.attr["seed"].i = 1
            node.attr["seed2"].i = zlib.crc32(node.name.encode())
    return len(nodes)
