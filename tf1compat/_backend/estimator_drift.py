"""Undoes two changes in the package tensorflow-estimator that harm code written for 1.15's."""

import copy
import functools
import importlib
from types import ModuleType
from typing import Optional

from tf1compat import _patches
from tf1compat._backend import IS_ORIGINAL, tf


def _keep_the_best_export(library: ModuleType) -> None:
    """After a restart the exporter exports its first result however bad, and may delete the best to make room."""
    exporter_class = importlib.import_module(f"{library.__name__}.exporter").BestExporter
    export_plainly = exporter_class.export

    @functools.wraps(export_plainly)
    def export(
        self: "tf.estimator.BestExporter", estimator: object, export_path: str, *args: object, **kwargs: object
    ) -> Optional[bytes]:
        names = tf.gfile.ListDirectory(export_path) if tf.gfile.IsDirectory(export_path) else []
        if any(name.rstrip("/").isdigit() for name in names):
            self._has_exported = True
        return export_plainly(self, estimator, export_path, *args, **kwargs)

    _patches.replace("estimator drift", exporter_class, "export", export)


def _stop_early_under_a_strategy(library: ModuleType, api: ModuleType) -> None:
    """The hook takes every strategy for one of several workers, and then refuses to run by the clock."""
    module = importlib.import_module(f"{library.__name__}.early_stopping")
    make_plainly = module.make_early_stopping_hook

    @functools.wraps(make_plainly)
    def make(estimator: "tf.estimator.Estimator", *args: object, **kwargs: object) -> "tf.train.SessionRunHook":
        if isinstance(estimator, api.Estimator) and estimator._config.num_worker_replicas == 1:
            estimator = copy.copy(estimator)
            estimator._config = copy.copy(estimator._config)
            estimator._config._train_distribute = None
        return make_plainly(estimator, *args, **kwargs)

    for owner in (module, api.experimental):
        _patches.replace("estimator drift", owner, "make_early_stopping_hook", make)


def undo_drift(library: ModuleType, api: ModuleType) -> None:
    if IS_ORIGINAL:
        return
    _keep_the_best_export(library)
    _stop_early_under_a_strategy(library, api)
