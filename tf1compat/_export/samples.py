"""Inputs for the check: the user's, or seeded ones that the graph accepts."""

import zipfile
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional, Sequence, Tuple

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._export.cutting import fitted
from tf1compat._export.signatures import SPARSE_PARTS, Signature
from tf1compat._graph.walks import reachable
from tf1compat._types import DType, Graph, Op, Tensor

Arrays = Dict[str, np.ndarray]
# What these give holds the values of what they take, or smaller ones.
_KEEP_VALUES = set(
    """Identity Reshape ExpandDims Squeeze Transpose Cast StridedSlice Slice Split SplitV Unpack Pack ConcatV2 Tile
    Enter Switch Merge ReverseSequence ReverseV2 Unique Pad FloorDiv DynamicPartition StopGradient""".split()
)
_IMAGE_DECODERS = {"DecodeJpeg", "DecodePng", "DecodeImage", "DecodeAndCropJpeg"}


class Sizes(NamedTuple):
    """What to take where a shape leaves it open."""

    batch: int
    other: int
    #: The height and width of an image.
    side: int
    rank: int = 0


#: The first that the model accepts is used.
GUESSES = (Sizes(4, 8, 224), Sizes(8, 8, 32, rank=2), Sizes(1, 1, 256, rank=1), Sizes(1, 64, 512))


def read(file: Path, signatures: Dict[str, Signature], graph: Graph) -> Dict[str, Arrays]:
    """The arrays of an .npz file that each signature takes."""
    try:
        with open(file, "rb") as stream:
            arrays = dict(np.lib.npyio.NpzFile(stream))
    except (ValueError, zipfile.BadZipFile) as error:
        raise errors.InvalidValueError(
            f"{file} is no .npz file of plain arrays ({error}). Write it with np.savez(file, NAME=array), and give "
            "strings the type str or bytes."
        ) from None
    keys = sorted({key for signature in signatures.values() for key in signature.inputs})
    strays = sorted(set(arrays) - set(keys))
    if strays or not arrays:
        raise errors.InvalidValueError(
            f"{file} holds {', '.join(strays) or 'nothing'}. The inputs are {', '.join(keys)}."
        )
    found: Dict[str, Arrays] = {name: {} for name in signatures}
    for name, signature in signatures.items():
        for key in set(signature.inputs) & set(arrays):
            tensor = graph.get_tensor_by_name(signature.inputs[key])
            found[name][key] = fitted(np.asarray(arrays[key]), tensor.dtype, tensor.shape, f"{key!r} in {file}")
    return found


def _uses(tensor: Tensor) -> List[Tuple[Op, int]]:
    """The ops that come to see the tensor's values, and at which input."""

    def passed_on(op: Op) -> List[Op]:
        return [user for output in op.outputs for user in output.consumers() if user.type in _KEEP_VALUES]

    passing = reachable([op for op in tensor.consumers() if op.type in _KEEP_VALUES], passed_on)
    carriers = [tensor, *(output for op in sorted(passing, key=lambda op: op.name) for output in op.outputs)]
    return [(op, n) for each in carriers for op in each.consumers() for n, got in enumerate(op.inputs) if got is each]


def _size(tensor: Tensor, axis: int) -> Optional[int]:
    while tensor.dtype == tf.resource and tensor.op.inputs:
        tensor = tensor.op.inputs[0]
    shape = tf.TensorShape(tensor.op.get_attr("shape")) if tensor.op.type == "VarHandleOp" else tensor.shape
    return shape.as_list()[axis] if shape.rank else None


def _limit(op: Op, index: int) -> Optional[int]:
    """The number below which the op needs the integers of this input."""
    if (op.type, index) in (("Gather", 1), ("ResourceGather", 1)):
        return _size(op.inputs[0], 0)
    if (op.type, index) == ("GatherV2", 1):
        return _size(op.inputs[0], int(tf.get_static_value(op.inputs[2]) or 0))
    if (op.type, index) == ("OneHot", 0):
        return tf.get_static_value(op.inputs[1])
    return _size(op.inputs[0], -1) if (op.type, index) == ("SparseSoftmaxCrossEntropyWithLogits", 1) else None


class Seeded:
    """Draws the inputs of one signature. `words` are the strings that the model's tables know."""

    def __init__(self, sizes: Sizes, words: Sequence[bytes]) -> None:
        self._sizes = sizes
        self._words = np.array(list(words) or [b"0", b"1", b"2"], object)
        self._random = np.random.RandomState(0)

    def inputs(self, tensors: Dict[str, Tensor]) -> Arrays:
        drawn: Arrays = {}
        for keys in _sparse_triples(tensors):
            drawn.update(zip(keys, self._sparse(*(tensors[key] for key in keys))))
        for key, tensor in sorted(tensors.items()):
            if key not in drawn:
                drawn[key] = self._for(tensor, self._shape(tensor))
        return drawn

    def _shape(self, tensor: Tensor) -> List[int]:
        batch, other, side, rank = self._sizes
        sizes = [None] * rank if tensor.shape.rank is None else tensor.shape.as_list()
        other = side if len(sizes) == 4 else other
        return [(other if axis else batch) if size is None else size for axis, size in enumerate(sizes)]

    def _values(self, dtype: DType, shape: Sequence[int], limit: int = 2) -> np.ndarray:
        if dtype == tf.string:
            return np.array(self._words[self._random.randint(len(self._words), size=shape)], object)
        if dtype.is_integer or (dtype.is_bool and shape):
            return np.asarray(self._random.randint(limit, size=shape), dtype.as_numpy_dtype)
        return np.asarray(False if dtype.is_bool else self._random.uniform(0.05, 0.95, shape), dtype.as_numpy_dtype)

    def _for(self, tensor: Tensor, shape: List[int]) -> np.ndarray:
        uses = _uses(tensor)
        if tensor.dtype == tf.string:
            for op, index in uses:
                if index == 0 and op.type.startswith(("ParseExample", "ParseSingleExample")):
                    shape = [self._sizes.batch] if tensor.shape.rank is None and "Single" not in op.type else shape
                    return np.array([self._example(op) for _ in np.ndindex(*shape)], object).reshape(shape)
                if index == 0 and op.type in _IMAGE_DECODERS:
                    return np.array([self._image() for _ in np.ndindex(*shape)], object).reshape(shape)
        if not tensor.dtype.is_integer:
            return self._values(tensor.dtype, shape)
        limits = [int(limit) for limit in (_limit(*use) for use in uses) if limit]
        if not limits and len(shape) < 2:
            # Most likely the lengths of sequences, or the size of the batch.
            return np.full(shape, self._sizes.other if shape else self._sizes.batch, tensor.dtype.as_numpy_dtype)
        limit = min(limits, default=256 if tensor.dtype == tf.uint8 else 2)
        return self._values(tensor.dtype, shape, min(limit, tensor.dtype.max + 1))

    def _sparse(self, indices: Tensor, values: Tensor, dense_shape: Tensor) -> Tuple[np.ndarray, ...]:
        rank = _size(indices, 1) or _size(dense_shape, 0) or 2
        shape = [self._sizes.batch] + [self._sizes.other] * (rank - 1)
        for op, index in _uses(dense_shape):
            if (op.type, index) == ("SparseTensorDenseMatMul", 2):
                shape[1] = _size(op.inputs[3], int(op.get_attr("adjoint_b"))) or self._sizes.batch
        places = [[row, *(self._random.randint(size) for size in shape[1:])] for row in range(shape[0])]
        return np.array(places, np.int64), self._for(values, shape[:1]), np.array(shape, np.int64)

    def _example(self, parser: Op) -> bytes:
        example = tf.train.Example()
        for key, dtype, count in _features(parser):
            kind = "bytes_list" if dtype == tf.string else "float_list" if dtype.is_floating else "int64_list"
            getattr(example.features.feature[key], kind).value.extend(self._values(dtype, [count]).tolist())
        return example.SerializeToString()

    def _image(self) -> bytes:
        with tf.Graph().as_default(), tf.Session() as session:
            return session.run(tf.image.encode_png(self._values(tf.uint8, [self._sizes.side] * 2 + [3], 256)))


def _features(parser: Op) -> List[Tuple[str, DType, int]]:
    """The key, the type and a fitting number of values, for each feature that the op parses."""
    types = [*parser.get_attr("sparse_types"), *parser.get_attr("Tdense")]
    counts = [2] * len(parser.get_attr("sparse_types"))
    counts += [abs(int(np.prod([each.size for each in shape.dim]))) for shape in parser.get_attr("dense_shapes")]
    if parser.type == "ParseSingleExample":
        keys = [*parser.get_attr("sparse_keys"), *parser.get_attr("dense_keys")]
    else:
        holders = list(parser.inputs)[2:][: 2 if parser.type == "ParseExampleV2" else len(types)]
        keys = [key for each in holders for key in np.ravel(np.array(tf.get_static_value(each), object)) if key]
    return list(zip(map(tf.compat.as_str, keys), types, counts))


def _sparse_triples(tensors: Dict[str, Tensor]) -> List[List[str]]:
    """The keys of the inputs that are the three parts of a sparse tensor: by their names, or by an op's."""
    stems = [key[: -len("indices")] for key in sorted(tensors) if key.endswith("indices")]
    triples = [
        [f"{stem}indices", f"{stem}values", stem + last] for stem in stems for last in (SPARSE_PARTS[2], "shape")
    ]
    products: Dict[str, Dict[int, str]] = {}
    for key, tensor in sorted(tensors.items()):
        for op, index in _uses(tensor):
            if op.type in ("SparseTensorDenseMatMul", "SparseFillEmptyRows", "SparseReshape", "SparseReorder"):
                products.setdefault(op.name, {})[index] = key
    triples += [[parts.get(index, "") for index in range(3)] for parts in products.values()]
    return [keys for keys in triples if all(key in tensors for key in keys) and len(set(keys)) == 3]
