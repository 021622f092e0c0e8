"""The insides of TensorFlow's optimizers that contrib's optimizers build on."""

from typing import Any, List, NamedTuple

from tensorflow.python.training import moving_averages
from tensorflow.python.training.saving import saveable_object_util

from tf1compat._backend import tf

assign_moving_average = moving_averages.assign_moving_average
by_checkpoint_name = saveable_object_util.op_list_to_dict


class AdamSettings(NamedTuple):
    """Named as the inputs of the ApplyAdam kernel."""

    lr: Any
    beta1: Any
    beta2: Any
    epsilon: Any


def adam_settings(adam: Any, dtype: Any) -> AdamSettings:
    """Valid while `adam` applies gradients."""
    prepared = adam._lr_t, adam._beta1_t, adam._beta2_t, adam._epsilon_t
    return AdamSettings(*(tf.cast(tensor, dtype) for tensor in prepared))


def adam_powers(adam: Any, dtype: Any) -> List[Any]:
    return [tf.cast(power, dtype) for power in adam._get_beta_accumulators()]


def adagrad_rate(adagrad: Any, dtype: Any) -> Any:
    return tf.cast(adagrad._learning_rate_tensor, dtype)


def uses_locking(optimizer: Any) -> bool:
    return optimizer._use_locking


def add_zero_slots(optimizer: Any, variables: List[Any], *slots: str) -> None:
    for variable in variables:
        for slot in slots:
            optimizer._zeros_slot(variable, slot, optimizer.get_name())


def shared_state(optimizer: Any, name: str, initial_value: Any, variables: List[Any]) -> Any:
    """A variable that belongs to the optimizer as a whole. It is made on the first call in each graph."""
    return optimizer._create_non_slot_variable(initial_value, name, min(variables, key=lambda variable: variable.name))


def adopt_state(optimizer: Any, variables: List[Any]) -> None:
    """Counts variables that were made elsewhere among the optimizer's shared state."""
    for variable in variables:
        optimizer._non_slot_dict[variable.name, getattr(variable, "_graph_key", None)] = variable
