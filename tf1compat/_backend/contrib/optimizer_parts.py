"""The insides of TensorFlow's optimizers that contrib's optimizers build on."""

from typing import List, NamedTuple

from tensorflow.python.training import moving_averages
from tensorflow.python.training.saving import saveable_object_util

from tf1compat._backend import tf
from tf1compat._backend.contrib.kinds import DType
from tf1compat._types import Optimizer, Tensor, TensorLike, Variable

assign_moving_average = moving_averages.assign_moving_average
by_checkpoint_name = saveable_object_util.op_list_to_dict


class AdamSettings(NamedTuple):
    """Named as the inputs of the ApplyAdam kernel."""

    lr: Tensor
    beta1: Tensor
    beta2: Tensor
    epsilon: Tensor


def adam_settings(adam: Optimizer, dtype: DType) -> AdamSettings:
    """Valid while `adam` applies gradients."""
    prepared = adam._lr_t, adam._beta1_t, adam._beta2_t, adam._epsilon_t
    return AdamSettings(*(tf.cast(tensor, dtype) for tensor in prepared))


def adam_powers(adam: Optimizer, dtype: DType) -> List[Tensor]:
    return [tf.cast(power, dtype) for power in adam._get_beta_accumulators()]


def adagrad_rate(adagrad: Optimizer, dtype: DType) -> Tensor:
    return tf.cast(adagrad._learning_rate_tensor, dtype)


def uses_locking(optimizer: Optimizer) -> bool:
    return optimizer._use_locking


def add_zero_slots(optimizer: Optimizer, variables: List[Variable], *slots: str) -> None:
    for variable in variables:
        for slot in slots:
            optimizer._zeros_slot(variable, slot, optimizer.get_name())


def shared_state(optimizer: Optimizer, name: str, initial_value: TensorLike, variables: List[Variable]) -> Variable:
    """A variable that belongs to the optimizer as a whole. It is made on the first call in each graph."""
    return optimizer._create_non_slot_variable(initial_value, name, min(variables, key=lambda variable: variable.name))


def adopt_state(optimizer: Optimizer, variables: List[Variable]) -> None:
    """Counts variables that were made elsewhere among the optimizer's shared state."""
    for variable in variables:
        optimizer._non_slot_dict[variable.name, getattr(variable, "_graph_key", None)] = variable
