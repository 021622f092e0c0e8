"""What importing the view does to the process."""

import functools
import importlib
import sys
from typing import Any

from tf1compat import _speed
from tf1compat._backend.core import repair_classes
from tf1compat._backend.graph_mode import enter_graph_mode
from tf1compat._redirect import owners, settings
from tf1compat.v1._finder import ViewFinder
from tf1compat.v1._module import ViewModule


@functools.lru_cache(maxsize=None)
def _report_limit(steps: int) -> None:
    print(f"tf1compat: stopped after {steps} training step{'s' * (steps != 1)}", file=sys.stderr)


@functools.lru_cache(maxsize=None)
def _step_limit() -> Any:
    from tf1compat._graph.steps import StepLimit

    return StepLimit(_report_limit)


def apply(wanted: settings.Settings) -> None:
    """Puts in force those of the launcher's options that concern TensorFlow."""
    if wanted.seed is not None:
        from tf1compat._backend.session.seeds import fix_seeds

        fix_seeds(int(wanted.seed))
    for plugin, argument in wanted.plugins:
        module, _, function = plugin.partition(":")
        getattr(importlib.import_module(module), function)(argument)
    if wanted.max_steps is not None:
        _step_limit().allow(wanted.max_steps)


def start(root: str) -> None:
    enter_graph_mode()
    repair_classes(functools.partial(owners.is_users_frame, by_name=False))
    sys.modules[root].__class__ = ViewModule
    sys.meta_path.insert(0, ViewFinder())
    _speed.start()
    apply(settings.active or settings.Settings())
