"""When the masks change, and to what."""

import re
from typing import Any, Callable, List, Optional, Sequence, Tuple, TypeVar

from tf1compat._backend import tf
from tf1compat._legacy.contrib.pruning import masks
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat._legacy.contrib.training.hparam import HParams
from tf1compat._types import Op, Tensor, TensorLike, Variable
from tf1compat.errors import InvalidValueError

Setting = TypeVar("Setting")


def get_pruning_hparams() -> HParams:
    when = dict(begin_pruning_step=0, end_pruning_step=-1, pruning_frequency=10)
    ramp = dict(sparsity_function_begin_step=0, sparsity_function_end_step=100, sparsity_function_exponent=3.0)
    how_much = dict(initial_sparsity=0.0, target_sparsity=0.5, weight_sparsity_map=[""], threshold_decay=0.0)
    blocks = dict(block_height=1, block_width=1, block_pooling_function="AVG", block_dims_map=[""])
    settings: Any = {**when, **ramp, **how_much, **blocks}
    return HParams(name="model_pruning", nbins=256, use_tpu=False, **settings)


def _check(spec: Any) -> None:
    demands = {
        "0 <= begin_pruning_step": spec.begin_pruning_step >= 0,
        "end_pruning_step is -1 or after begin_pruning_step": (
            spec.end_pruning_step == -1 or spec.end_pruning_step > spec.begin_pruning_step
        ),
        "0 <= sparsity_function_begin_step < sparsity_function_end_step": (
            0 <= spec.sparsity_function_begin_step < spec.sparsity_function_end_step
        ),
    }
    for share in ("initial_sparsity", "target_sparsity", "threshold_decay"):
        demands[f"0 <= {share} < 1"] = 0 <= getattr(spec, share) < 1
    unmet = [demand for demand, holds in demands.items() if not holds]
    if unmet:
        raise InvalidValueError(f"Set the pruning hparams so that {', and '.join(unmet)}.")


def _rules(entries: Sequence[str], read: Callable[[str], Setting], example: str) -> List[Tuple[str, Setting]]:
    try:
        return [(pattern, read(text)) for pattern, text in (entry.split(":") for entry in entries if entry)]
    except ValueError:
        raise InvalidValueError(f"Cannot read {list(entries)}. Each entry should be like {example!r}.") from None


def _share(text: str) -> float:
    if float(text) >= 1:
        raise ValueError(text)
    return float(text)


def _block(text: str) -> Tuple[int, int]:
    height, width = map(int, text.split("x"))
    return height, width


def _rule_for(name: str, rules: List[Tuple[str, Setting]]) -> Optional[Setting]:
    fitting = {pattern: setting for pattern, setting in rules if re.search(pattern, name)}
    if len(fitting) > 1:
        raise InvalidValueError(f"Multiple matches for {name}: {list(fitting)}. Narrow the patterns to one.")
    return next(iter(fitting.values()), None)


def _store(variable: Any, value: Tensor) -> List[Tensor]:
    if isinstance(variable, tf.Variable):
        return [tf.assign(variable, value)]
    shards = list(variable)
    differing = [axis for axis, size in enumerate(value.shape.as_list()) if size != shards[0].shape.as_list()[axis]]
    axis = (differing or [0])[0]
    return list(map(tf.assign, shards, tf.split(value, [shard.shape.as_list()[axis] for shard in shards], axis)))


@never_calls("_get_block_dims _get_mask_assign_ops _setup_global_step _setup_last_update_step _validate_spec")
class Pruning:
    """Subclasses prune by other rules through the private methods, which keep their names and arguments."""

    def __init__(self, spec: Any = None, global_step: TensorLike = None, sparsity: TensorLike = None) -> None:
        spec = spec or get_pruning_hparams()
        self._spec: Any = spec
        _check(spec)
        step = tf.train.get_global_step() if global_step is None else global_step
        if step is None:
            raise InvalidValueError("Pruning needs a step. Pass global_step, or call get_or_create_global_step.")
        self._global_step = tf.cast(step, tf.int32)
        self._sparsity = self._setup_sparsity() if sparsity is None else sparsity
        self._shares = _rules(spec.weight_sparsity_map, _share, "conv1:0.9")
        self._blocks = _rules(spec.block_dims_map, _block, "dense:4x2")
        with tf.variable_scope(spec.name, use_resource=spec.use_tpu, reuse=tf.AUTO_REUSE):
            self._last_update_step = tf.get_variable(
                "last_mask_update_step", [], tf.int32, tf.zeros_initializer(), trainable=False
            )

    def _setup_sparsity(self) -> Tensor:
        spec = self._spec
        with tf.name_scope(spec.name):
            to_go = tf.cast(spec.sparsity_function_end_step - self._global_step, tf.float32)
            left = tf.clip_by_value(to_go / (spec.sparsity_function_end_step - spec.sparsity_function_begin_step), 0, 1)
            short = (spec.target_sparsity - spec.initial_sparsity) * left**spec.sparsity_function_exponent
            return tf.subtract(spec.target_sparsity, short, "sparsity")

    def _get_sparsity(self, weight_name: str) -> TensorLike:
        own = _rule_for(weight_name, self._shares)
        return self._sparsity if own is None else self._sparsity * (own / self._spec.target_sparsity)

    def _update_mask(self, weights: Tensor, threshold: Variable) -> Tuple[Tensor, Tensor]:
        """The new threshold and the new mask."""
        sizes, decay = tf.abs(weights), self._spec.threshold_decay
        kept = tf.round(tf.cast(tf.size(sizes), tf.float32) * (1 - self._get_sparsity(weights.op.name)))
        least = tf.gather(tf.sort(tf.reshape(sizes, [-1]), direction="DESCENDING"), tf.cast(kept, tf.int32) - 1)
        bar = (1 - decay) * least + decay * threshold
        return bar, tf.cast(sizes >= bar, sizes.dtype)

    def _maybe_update_block_mask(self, weights: Tensor, threshold: Variable) -> Tuple[Tensor, Tensor]:
        spec, table = self._spec, [size for size in weights.shape.as_list() if size != 1]
        asked = _rule_for(weights.op.name, self._blocks) or (spec.block_height, spec.block_width)
        if len(table) != 2 or asked == (1, 1):
            return self._update_mask(weights, threshold)
        if spec.block_pooling_function not in ("AVG", "MAX"):
            raise InvalidValueError(f"block_pooling_function is AVG or MAX, not {spec.block_pooling_function}.")
        block = [whole if part == -1 else part for part, whole in zip(asked, table)]
        pool = tf.nn.avg_pool if spec.block_pooling_function == "AVG" else tf.nn.max_pool
        with tf.name_scope(f"{weights.op.name}_blocks"):  # The rules for a weight go by its name.
            pooled = pool(tf.reshape(tf.abs(weights), [1, *table, 1]), [1, *block, 1], [1, *block, 1], "SAME")
            bar, mask = self._update_mask(tf.squeeze(pooled, [0, 3]), threshold)
        for axis in (0, 1):
            mask = tf.gather(mask, tf.range(table[axis]) // block[axis], axis=axis)
        return bar, tf.reshape(mask, weights.shape)

    def mask_update_op(self) -> Op:
        with tf.name_scope(self._spec.name):
            writes = [tf.assign(self._last_update_step, self._global_step)]
            for weights, mask, threshold in zip(masks.get_weights(), masks.get_masks(), masks.get_thresholds()):
                whole: Any = weights.as_tensor() if hasattr(weights, "as_tensor") else weights
                bar, kept = self._maybe_update_block_mask(whole, threshold)
                with tf.control_dependencies([kept]):
                    writes += [tf.assign(threshold, bar), *_store(mask, kept)]
            return tf.group(writes, name="mask_update")

    def conditional_mask_update_op(self) -> Op:
        spec, step = self._spec, self._global_step
        with tf.name_scope(spec.name):
            is_due = step >= tf.maximum(self._last_update_step + spec.pruning_frequency, spec.begin_pruning_step)
            if spec.end_pruning_step >= 0:
                is_due &= step <= spec.end_pruning_step
        return tf.cond(is_due, self.mask_update_op, tf.no_op)

    def add_pruning_summaries(self) -> None:
        shown = {"sparsity": self._sparsity, "last_mask_update_step": self._last_update_step}
        for mask, threshold in zip(masks.get_masks(), masks.get_thresholds()):
            shown[f"{mask.op.name}/sparsity"] = tf.nn.zero_fraction(mask)
            shown[f"{threshold.op.name}/threshold"] = threshold
        with tf.name_scope(f"{self._spec.name}_summaries"):
            for tag, value in shown.items():
                tf.summary.scalar(tag, value)

    def print_hparams(self) -> None:
        tf.logging.info("%s", self._spec.to_json())
