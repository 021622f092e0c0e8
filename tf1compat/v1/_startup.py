"""What importing the view does to the process."""

import functools
import importlib
import os
import sys

from tf1compat import _backend, _pickling, _speed
from tf1compat._backend.core import repair_classes
from tf1compat._backend.graph_mode import allow_tf32, enter_graph_mode
from tf1compat._backend.model_parts import repair_model_parts
from tf1compat._backend.session import hook
from tf1compat._graph.pipelines import sees_the_script
from tf1compat._redirect import importlib_bootstrap, owners, settings
from tf1compat.v1._callers import user_tries_attribute
from tf1compat.v1._finder import ViewFinder
from tf1compat.v1._module import ViewModule
from tf1compat.v1._step_limit import StepLimit


def apply(wanted: settings.Settings) -> None:
    """Puts in force those of the launcher's options that concern TensorFlow."""
    if wanted.tf32:
        allow_tf32(True)
    if wanted.seed is not None:
        from tf1compat._backend.session.seeds import fix_seeds

        fix_seeds(int(wanted.seed))
    for plugin, argument in wanted.plugins:
        module, _, function = plugin.partition(":")
        getattr(importlib.import_module(module), function)(argument)
    if wanted.max_steps is not None:
        StepLimit(wanted.max_steps, owns_process=bool(wanted.script)).enforce()


def start(root: str) -> None:
    enter_graph_mode()
    # NVIDIA's own switch: any value but 0 asks for TF32.
    if os.environ.get("NVIDIA_TF32_OVERRIDE", "0") in ("", "0"):
        allow_tf32(False)
    repair_classes(functools.partial(owners.is_users_frame, by_name=False), user_tries_attribute, sees_the_script)
    repair_model_parts()
    sys.modules[root].__class__ = ViewModule
    sys.meta_path.insert(0, ViewFinder())
    if not _backend.IS_ORIGINAL:
        _pickling.install(importlib_bootstrap.old_keras)
    else:
        from tf1compat._legacy.keras.lambda_loading import save_functions_whole

        save_functions_whole(_backend.tf.keras.layers.Lambda)
    hook.install()
    _speed.start()
    apply(settings.active or settings.Settings())
