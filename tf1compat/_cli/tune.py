"""`tf1compat run --tune`: what happens before the script starts, and the plugin that starts the tuner within it."""

import os
import sys
from typing import Any, Dict, List

from tf1compat import _speed
from tf1compat._cli import launch
from tf1compat._redirect import settings
from tf1compat._speed.tuning import cache, choices


def _say(message: str) -> None:
    print(f"tf1compat tune: {message}", file=sys.stderr, flush=True)


def prepare(target: List[str], wanted: settings.Settings) -> settings.Settings:
    """Sets what must be set before TensorFlow is imported, as it was chosen for this script's graph last time."""
    users_own = [os.environ.get(name) for name in (*choices.VARIABLES, choices.XLA_FLAGS, "TF_NUM_INTEROP_THREADS")]
    machine = cache.digest([cache.hardware(), launch.tensorflow_version(), sys.version, users_own, _speed.is_on()])
    is_module = target[0] == "-m"
    script = [os.getcwd(), target[1]] if is_module else [os.path.realpath(target[0])]
    # Arguments may choose the model, but more often only name a folder or a number of steps.
    cards = [] if cache.visible_gpus() is None else [cache.visible_gpus()]
    keys = [cache.digest([script, target[1 + is_module :], *cards]), cache.digest([script, *cards])]
    store = cache.Cache(machine, _say)
    record = store.load(keys[0]) or store.load(keys[1])
    launched = record.choices.of_process() if record else choices.Choices()
    os.environ.update(launched.environment())
    # Otherwise the script takes all of a GPU's memory, and leaves none for the trials.
    os.environ.setdefault(choices.GPU_GROWTH, "true")
    added = list(launched.environment())
    if record and record.choices.gpu_xla and choices.XLA_FLAGS not in os.environ:
        os.environ[choices.XLA_FLAGS] = cache.xla_flags(launch.tensorflow_version() or "", record.device)
        added.append(choices.XLA_FLAGS)
    plugin = f"{__name__}:start", {"machine": machine, "keys": keys, "launched": launched, "added": added}
    return wanted._replace(plugins=[*wanted.plugins, plugin])


def start(prepared: Dict[str, Any]) -> None:
    try:
        from tf1compat._speed.tuning.watcher import Tuner
    except _speed.LOST_NAME as error:
        _say(f"the script runs untuned, since this TensorFlow lacks a name that tuning needs: {error}")
        return

    launched = choices.Choices(*prepared["launched"])
    untuned = {name: value for name, value in settings.plain_environment().items() if name not in prepared["added"]}
    Tuner(cache.Cache(prepared["machine"], _say), prepared["keys"], launched, untuned, _say).start()
