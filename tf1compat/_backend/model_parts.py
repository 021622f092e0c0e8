"""Repairs the classes that models are built from, where TensorFlow's own code uses them and no view can step in."""

from tf1compat import _repairs
from tf1compat._backend import IS_ORIGINAL
from tf1compat._backend.core import optional


def repair_model_parts() -> None:
    if IS_ORIGINAL:
        return
    if not _repairs.is_off("get_variable"):
        with optional("get_variable"):
            from tf1compat._backend.variable_store import count_resource_variables_in, repair_get_variable

            count_resource_variables_in()
            repair_get_variable()
    if not _repairs.is_off("feature_column"):
        with optional("feature columns"):
            from tf1compat._backend.columns import repair_columns

            repair_columns()
    if not _repairs.is_off("train"):
        from tf1compat._backend.training import repair_training

        repair_training()
