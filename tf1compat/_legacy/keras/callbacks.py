"""The callbacks that Keras 2 has stop, save or write otherwise."""

from typing import Dict, Optional

import numpy as np

from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.training_hooks import CountsSamples
from tf1compat._legacy.keras.stand_ins import Mixin, plain_stand_in

Logs = Optional[Dict[str, object]]


class _EarlyStopping(Mixin):
    """The baseline is the first score to beat, and the best weights come back only if training is cut short."""

    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: Optional[float] = None,
        restore_best_weights: bool = False,
    ) -> None:
        if mode not in ("min", "max"):
            mode = "max" if "acc" in monitor else "min"
        super().__init__(monitor, min_delta, patience, verbose, mode, baseline, restore_best_weights)

    def on_train_begin(self, logs: Logs = None) -> None:
        worst = np.inf if self.monitor_op == np.less else -np.inf
        self.best = worst if self.baseline is None else self.baseline
        self.wait = self.stopped_epoch = 0

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        score = self.get_monitor_value(logs)
        if score is None:
            return
        has_improved = self.monitor_op(score - self.min_delta, self.best)
        self.wait = 0 if has_improved else self.wait + 1
        if has_improved:
            self.best, self.best_weights = score, self.model.get_weights() if self.restore_best_weights else None
        elif self.wait >= self.patience:
            self._stop(epoch)

    def _stop(self, epoch: int) -> None:
        self.model.stop_training, self.stopped_epoch = True, epoch
        if self.restore_best_weights and self.best_weights is not None:
            self._say("Restoring model weights from the end of the best epoch.")
            self.model.set_weights(self.best_weights)

    def on_train_end(self, logs: Logs = None) -> None:
        if self.stopped_epoch:
            self._say(f"Epoch {self.stopped_epoch + 1:05d}: early stopping")

    def _say(self, line: str) -> None:
        if self.verbose > 0:
            print(line)


class _CSVLogger(Mixin):
    """Has no columns for a validation that does not take place."""

    keys: Optional[list]

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if self.keys is None:
            self.keys = sorted(logs or {})
        super().on_epoch_end(epoch, logs)


class _History(Mixin):
    """Holds the last `fit` alone."""

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        self.history: Dict[str, list] = {}


_REPAIRS = {
    "CSVLogger": _CSVLogger,
    "EarlyStopping": _EarlyStopping,
    "History": _History,
    "ModelCheckpoint": CountsSamples,
}


def __getattr__(name: str) -> type:
    if name in _REPAIRS:
        return plain_stand_in(keras2.public(f"callbacks.{name}"), _REPAIRS[name])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
