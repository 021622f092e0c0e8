"""Transforms that merge a convolution or a matmul with its neighbours."""

from typing import Any, Dict, List, Optional, Sequence

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.graph_transforms.job import Job, data_inputs, invalid, node_of, value_of
from tf1compat._types import Message

_CONVOLUTIONS = ("Conv2D", "DepthwiseConv2dNative")


class _Merger:
    """Finds nodes that can be absorbed because nothing else reads them, and removes them afterwards."""

    def __init__(self, job: Job) -> None:
        self.job, self._readers = job, job.reader_counts()

    def __enter__(self) -> "_Merger":
        return self

    def __exit__(self, *error: object) -> None:
        while True:
            counts = self.job.reader_counts()
            orphans = {name for name in self.job.nodes if self._readers[name] and not counts[name]}
            if not orphans:
                return
            self.job.keep(set(self.job.nodes) - orphans)

    def source(self, node: Optional[Message], index: int, *ops: str, shared: bool = False) -> Any:
        found = self.job.nodes.get(node_of(node.input[index])) if node else None
        return found if found and found.op in ops and (shared or self._readers[found.name] == 1) else None

    def value(self, node: Message, index: int) -> Any:
        constant = self.source(node, index, "Const", shared=True)
        return value_of(constant) if constant else None

    def layer(self, node: Optional[Message], index: int, *ops: str) -> Any:
        """One with constant weights of its own."""
        found = self.source(node, index, *ops)
        return found if self.source(found, 1, "Const") else None

    def channels(self, layer: Message) -> Sequence[int]:
        """The axes of the weights that make up the layer's output channels."""
        shape = self.value(layer, 1).shape
        if _is_set(layer, "transpose_b"):
            return shape[0], 1
        return shape[2:] if layer.op == "DepthwiseConv2dNative" else shape[-1:]

    def scale(self, layer: Message, factors: np.ndarray) -> None:
        channels, weights = self.channels(layer), self.value(layer, 1)
        if factors.shape != (np.prod(channels),):
            raise invalid(f"{layer.name} has {np.prod(channels)} channels, but is scaled by {factors.shape} values.")
        self.job.add_constant(node_of(layer.input[1]), weights * factors.reshape(channels).astype(weights.dtype))

    def replace(self, node: Message, by: Message) -> None:
        self.job.add(node.name, by.op, by.input, **by.attr).device = by.device


def _is_set(node: Message, flag: str) -> bool:
    return flag in node.attr and node.attr[flag].b


def _attributes(node: Message, *names: str) -> Dict[str, Message]:
    return {name: node.attr[name] for name in names if name in node.attr}


def _is_channels_last(layer: Message) -> bool:
    return "data_format" not in layer.attr or layer.attr["data_format"].s == b"NHWC"


def fold_batch_norms(job: Job) -> None:
    with _Merger(job) as merger:
        # Found before any is folded: a second Mul behind the first stays.
        products = [(node, merger.layer(node, 0, "MatMul", *_CONVOLUTIONS)) for node in job.of_type("Mul")]
        for product, layer in products:
            factors = merger.source(product, 1, "Const")
            if layer and factors and _is_channels_last(layer):
                merger.scale(layer, value_of(factors))
                merger.replace(product, layer)


def _scale_and_offset(merger: _Merger, norm: Message) -> Optional[np.ndarray]:
    values = [merger.value(norm, index) for index in range(1, 5)]
    if any(value is None or not value.size for value in values):
        return None
    if norm.op == "FusedBatchNorm":
        gamma, beta, mean, variance = values
        epsilon = norm.attr["epsilon"].f if "epsilon" in norm.attr else 1e-4
    else:
        mean, variance, beta, gamma = values
        epsilon, gamma = norm.attr["variance_epsilon"].f, gamma if _is_set(norm, "scale_after_normalization") else 1
    scale = 1 / np.sqrt(variance + np.float32(epsilon)) * gamma
    return np.stack([scale, beta - mean * scale])


def _absorb(merger: _Merger, layer: Message, scale_and_offset: np.ndarray, name: str) -> str:
    merger.scale(layer, scale_and_offset[0])
    offset = merger.job.add_constant(f"{layer.name}_bn_offset", scale_and_offset[1], layer.attr["T"].type)
    return merger.job.add(name, "BiasAdd", [layer.name, offset], **_attributes(layer, "T", "data_format")).name


def _fold_old(merger: _Merger, norm: Message, terms: np.ndarray) -> None:
    direct = merger.layer(norm, 0, *_CONVOLUTIONS)
    spread, joined = merger.source(norm, 0, "BatchToSpaceND"), merger.source(norm, 0, "ConcatV2")
    if direct:
        _absorb(merger, direct, terms, norm.name)
    elif merger.layer(spread, 0, *_CONVOLUTIONS):
        layer = merger.layer(spread, 0, *_CONVOLUTIONS)
        spread.input[0] = _absorb(merger, layer, terms, f"{layer.name}/biasadd")
        merger.replace(norm, spread)
    elif joined and len(data_inputs(joined)) == 3 and merger.value(joined, 2) is not None:
        layers: List[Any] = [merger.layer(joined, side, *_CONVOLUTIONS) for side in (0, 1)]
        if all(layers) and all(map(_is_channels_last, layers)):
            side_by_side = merger.value(joined, 2) % 4 == 3
            shares = np.split(terms, [np.prod(merger.channels(layers[0]))], 1) if side_by_side else [terms, terms]
            for side in (0, 1):
                joined.input[side] = _absorb(merger, layers[side], shares[side], f"{joined.name}_bn_in{side}")
            merger.replace(norm, joined)


def fold_old_batch_norms(job: Job) -> None:
    """As on 1.15, FusedBatchNormV3 stays."""
    further_outputs = {node_of(s) for node in job.nodes.values() for s in node.input if s.partition(":")[2] > "0"}
    with _Merger(job) as merger:
        for norm in job.of_type("BatchNormWithGlobalNormalization", "FusedBatchNorm"):
            terms = _scale_and_offset(merger, norm)
            if terms is not None and norm.name not in further_outputs and not _is_set(norm, "is_training"):
                _fold_old(merger, norm, terms)


def flatten_atrous_conv(job: Job) -> None:
    with _Merger(job) as merger:
        for spread in job.of_type("BatchToSpaceND"):
            layer = merger.layer(spread, 0, *_CONVOLUTIONS)
            gathered = merger.source(layer, 0, "SpaceToBatchND")
            if not gathered or merger.value(gathered, 1) is None:
                continue
            weights, rates = merger.value(layer, 1), merger.value(gathered, 1)
            span = (np.array(weights.shape[:2]) - 1) * rates + 1
            holed = np.zeros([*span, *weights.shape[2:]], weights.dtype)
            holed[:: rates[0], :: rates[1]] = weights
            paddings = merger.value(gathered, 2)
            is_valid = paddings is not None and not paddings[:, 0].any() and (span > 2).any()
            inputs = [gathered.input[0], job.add_constant(node_of(layer.input[1]), holed)]
            padding = tf.AttrValue(s=b"VALID" if is_valid else b"SAME")
            kept = _attributes(layer, "T", "data_format", "strides", "use_cudnn_on_gpu")
            job.add(spread.name, layer.op, inputs, padding=padding, **kept).device = layer.device


def _fuse(job: Job, resizes: bool, pads: bool) -> None:
    with _Merger(job) as merger:
        for layer in filter(_is_channels_last, job.of_type("Conv2D")):
            pad: Any = merger.source(layer, 0, "MirrorPad") if pads else None
            resize = merger.source(pad if pads else layer, 0, "ResizeBilinear") if resizes else None
            is_dilated = "dilations" in layer.attr and max(layer.attr["dilations"].list.i, default=1) > 1
            if (pads and not pad) or (resizes and (not resize or _is_set(resize, "half_pixel_centers"))) or is_dilated:
                continue
            paddings = pad.input[1] if pad else job.add_constant(f"{layer.name}_dummy_paddings", np.zeros((4, 2), "i4"))
            mode = pad.attr["mode"] if pad else tf.AttrValue(s=b"REFLECT")
            settings = {"mode": mode, **_attributes(layer, "T", "padding", "strides")}
            if resize:
                settings["resize_align_corners"] = tf.AttrValue(b=_is_set(resize, "align_corners"))
            image = resize.input[:2] if resize else pad.input[:1]
            op = "FusedResizeAndPadConv2D" if resize else "FusedPadConv2D"
            job.add(layer.name, op, [*image, paddings, layer.input[1]], **settings)


def fuse_pad_and_conv(job: Job) -> None:
    _fuse(job, resizes=False, pads=True)


def fuse_resize_and_conv(job: Job) -> None:
    _fuse(job, resizes=True, pads=False)


def fuse_resize_pad_and_conv(job: Job) -> None:
    _fuse(job, resizes=True, pads=True)
