"""replicate_model_fn: runs a model_fn on a share of the batch on each device, over one set of variables."""

import copy
import inspect
import threading
from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.estimator import api
from tf1compat._types import Element, Op, Optimizer, Tensor, Variable
from tf1compat.errors import InvalidValueError

#: An EstimatorSpec.
Spec = Any
#: A tensor, a sparse tensor, a dict of them, or None.
Batch = Any
Gradients = List[Tuple[Any, Variable]]


class _Towers(threading.local):
    """What the optimizers must know while a replicated model_fn is being called."""

    def __init__(self) -> None:
        self.reset()

    def reset(self, count: int = 1, weight: float = 1.0) -> None:
        self.count, self.weight = count, weight
        #: For each tower so far, the gradients of each of its calls of apply_gradients.
        self.offered: List[List[Gradients]] = []
        self.first_scope: Any = None


_towers = _Towers()


def _total(parts: List[Any]) -> Any:
    if not isinstance(parts[0], tf.IndexedSlices):
        return tf.add_n(parts)
    values, indices = tf.concat([part.values for part in parts], 0), tf.concat([part.indices for part in parts], 0)
    return tf.IndexedSlices(values, indices, parts[0].dense_shape)


class TowerOptimizer(tf.train.Optimizer):
    """The last tower applies the gradients of them all."""

    def __init__(self, optimizer_or_optimizer_fn: Any) -> None:
        self._given = optimizer_or_optimizer_fn

    @property
    def _inner(self) -> Optimizer:
        self._given = self._given() if callable(self._given) else self._given
        return self._given

    def get_name(self) -> str:
        return self._inner.get_name()

    def get_slot(self, var: Variable, name: str) -> Optional[Variable]:
        return self._inner.get_slot(var, name)

    def get_slot_names(self) -> List[str]:
        return self._inner.get_slot_names()

    def variables(self) -> List[Variable]:
        return self._inner.variables()

    def compute_gradients(self, loss: Tensor, *args: Any, **kwargs: Any) -> Gradients:
        return self._inner.compute_gradients(loss if _towers.weight == 1 else loss * _towers.weight, *args, **kwargs)

    def apply_gradients(
        self, grads_and_vars: Gradients, global_step: Optional[Variable] = None, **kwargs: Any
    ) -> Element:
        if _towers.count == 1:
            return self._inner.apply_gradients(grads_and_vars, global_step, **kwargs)
        own = _towers.offered[-1]
        own.append([(gradient, variable) for gradient, variable in grads_and_vars if gradient is not None])
        if len(_towers.offered) < _towers.count:
            return tf.group([getattr(gradient, "values", gradient) for gradient, _ in own[-1]])
        parts: Dict[Variable, List[Any]] = {}
        for calls in _towers.offered:
            for gradient, variable in calls[len(own) - 1] if len(calls) >= len(own) else ():
                parts.setdefault(variable, []).append(gradient)
        # The first tower's scopes, since this one's cannot make the optimizer's variables.
        with tf.variable_scope(_towers.first_scope), tf.name_scope(""):
            totals = []
            for variable, gradients in parts.items():
                with tf.device(variable.device):
                    totals.append((_total(gradients), variable))
            return self._inner.apply_gradients(totals, global_step=global_step, **kwargs)


def _shares(batch: Batch, count: int) -> List[Batch]:
    if batch is None or count == 1:
        return [batch] * count
    if isinstance(batch, dict):
        columns = {key: _shares(value, count) for key, value in batch.items()}
        return [{key: column[index] for key, column in columns.items()} for index in range(count)]
    if isinstance(batch, tf.SparseTensor):
        return tf.sparse_split(sp_input=batch, num_split=count, axis=0)
    shape = tf.convert_to_tensor(batch).shape
    if shape.ndims and (shape.as_list()[0] or 0) % count:
        raise InvalidValueError(f"Batch size {shape[0]} cannot be shared by {count} devices. Pick a multiple.")
    return tf.split(batch, count)


def _placer(worker: str, home: str) -> Callable[[Op], str]:
    def place(op: Op) -> str:
        usual = tf.DeviceSpec.from_string(home if op.type in ("Variable", "VariableV2", "VarHandleOp") else worker)
        return usual.make_merged_spec(tf.DeviceSpec.from_string(op.device or "")).to_string()

    return place


def _joined(parts: Sequence[Batch]) -> Batch:
    return None if parts[0] is None else tf.nest.map_structure(lambda *rows: tf.concat(rows, 0), *parts)


def _joined_output(outputs: Sequence[Any]) -> Any:
    fields = [name for name in ("outputs", "value", "scores", "classes") if hasattr(outputs[0], name)]
    return type(outputs[0])(**{name: _joined([getattr(output, name) for output in outputs]) for name in fields})


def _pooled_metrics(specs: List[Spec]) -> Dict[str, Any]:
    """After each batch, the other towers hand their counts over to the first."""
    counters, count = tf.get_collection(tf.GraphKeys.METRIC_VARIABLES), len(specs)
    each, odd = divmod(len(counters), count)
    if odd:
        raise InvalidValueError("The model_fn must make the same eval_metric_ops each time that it is called.")
    resets = []
    with tf.control_dependencies([update for spec in specs for _, update in spec.eval_metric_ops.values()]):
        for index in range(each):
            first, *others = counters[index::each]
            with tf.control_dependencies([tf.assign_add(first, tf.add_n([one.read_value() for one in others]))]):
                resets += [tf.assign(one, tf.zeros(one.shape, one.dtype.base_dtype)) for one in others]
    update = tf.group(resets)
    return {name: (value, update) for name, (value, _) in specs[0].eval_metric_ops.items()}


def _merged(specs: List[Spec], mode: str, weight: float) -> Spec:
    if mode == api.ModeKeys.PREDICT:
        names = specs[0].export_outputs or ()
        outputs = {name: _joined_output([spec.export_outputs[name] for spec in specs]) for name in names}
        return specs[0]._replace(predictions=_joined([spec.predictions for spec in specs]), export_outputs=outputs)
    loss = tf.add_n([spec.loss * weight for spec in specs], "loss")
    if mode == api.ModeKeys.TRAIN:
        return specs[-1]._replace(loss=loss)
    return specs[0]._replace(loss=loss, eval_metric_ops=_pooled_metrics(specs))


def replicate_model_fn(
    model_fn: Callable[..., Spec],
    loss_reduction: str = tf.losses.Reduction.SUM_BY_NONZERO_WEIGHTS,
    devices: Optional[Sequence[str]] = None,
) -> Callable[..., Spec]:
    """The towers' losses are averaged, unless `loss_reduction` is SUM. By default there is a tower on each GPU."""
    if loss_reduction == tf.losses.Reduction.NONE:
        raise InvalidValueError("The towers' losses have to be reduced, so loss_reduction cannot be none.")
    gpus = range(len(tf.config.experimental.list_physical_devices("GPU")))
    places = list(devices or [f"/device:GPU:{index}" for index in gpus] or ["/device:CPU:0"])
    count = len(places)
    home = places[0] if count == 1 and "GPU" in places[0].upper() else "/CPU:0"
    weight = 1.0 if loss_reduction == tf.losses.Reduction.SUM else 1 / count
    taken = inspect.signature(model_fn).parameters

    def replicated(features: Batch, labels: Batch, mode: str, params: Any = None, config: Any = None) -> Spec:
        with tf.name_scope("split_inputs"), tf.device(home):
            shares = list(zip(places, _shares(features, count), _shares(labels, count)))
        extras = {
            name: copy.deepcopy(value) for name, value in (("params", params), ("config", config)) if name in taken
        }
        specs: List[Spec] = []
        _towers.reset(count, weight)
        try:
            for index, (device, own_features, own_labels) in enumerate(shares):
                with tf.variable_scope("", reuse=index > 0) as scope, tf.name_scope(f"tower_{index}" if index else ""):
                    _towers.first_scope = _towers.first_scope or scope
                    _towers.offered.append([])
                    with tf.device(_placer(device, home)):
                        specs.append(model_fn(features=own_features, labels=own_labels, mode=mode, **extras))
            calls = set(map(len, _towers.offered))
        finally:
            _towers.reset()
        if count == 1:
            return specs[0]
        if len(calls) > 1 or (calls == {0} and mode == api.ModeKeys.TRAIN):
            raise InvalidValueError("Wrap each optimizer in a TowerOptimizer, and use them alike in every tower.")
        with tf.device(home):
            return _merged(specs, mode, weight)

    return replicated
