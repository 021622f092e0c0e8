"""Transforms that make a graph's file smaller by storing its float constants coarsely."""

from typing import Iterator, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.graph_transforms.job import Job, type_attr, value_of


def _float_constants(job: Job, least_size: int) -> Iterator[Tuple[str, np.ndarray, np.float32]]:
    """Each with its greatest value, or the least positive float if that is greater, as on 1.15."""
    for node in job.of_type("Const"):
        values = value_of(node) if node.attr["dtype"].type == tf.float32.as_datatype_enum else np.empty(0)
        if values.size >= max(least_size, 1):
            yield node.name, values, max(values.max(), np.finfo(np.float32).tiny)


def _half_away_from_zero(values: np.ndarray) -> np.ndarray:
    return np.trunc(values + np.copysign(0.5, values))


def quantize_weights(job: Job) -> None:
    for name, values, high in _float_constants(job, job.option("minimum_size", 1024, int)):
        low = min(values.min(), np.float32(0))
        levels_per_unit = np.float64(255) / (high - low)
        levels = _half_away_from_zero(values.astype(float) * levels_per_unit) - _half_away_from_zero(
            low * levels_per_unit
        )
        parts = [
            job.add_constant(f"{name}_quantized_const", levels.clip(0, 255).astype(np.uint8), tf.quint8),
            job.add_constant(f"{name}_quantized_min", low),
            job.add_constant(f"{name}_quantized_max", high),
        ]
        job.add(name, "Dequantize", parts, T=type_attr(tf.quint8), mode=tf.AttrValue(s=b"MIN_FIRST"))


def round_weights(job: Job) -> None:
    steps = np.float32(job.option("num_steps", 256, int))
    for name, values, high in _float_constants(job, 16):
        low = values.min()
        width = ((high - low) or (low if low >= 1e-6 else np.float32(1))) / steps
        if width >= np.finfo(np.float32).tiny:  # Otherwise they are all zero.
            job.add_constant(name, low + width * (np.floor((values - low) / width) + np.float32(0.5)))
