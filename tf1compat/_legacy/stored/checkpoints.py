"""The calls that read checkpoints. They are TensorFlow's own, except that their errors name a damaged file."""

import functools
import inspect
import os
from typing import Any, Callable, List, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.drift.subclassing import StandsForItsBase
from tf1compat._legacy.stored.damage import check_checkpoint, naming_damage


class Saver(tf.train.Saver, metaclass=StandsForItsBase):
    __doc__ = tf.train.Saver.__doc__

    def restore(self, sess: Any, save_path: Any) -> None:
        with naming_damage(save_path):
            super().restore(sess, save_path)


class Supervisor(tf.train.Supervisor, metaclass=StandsForItsBase):
    __doc__ = tf.train.Supervisor.__doc__

    def prepare_or_wait_for_session(self, *args: Any, **kwargs: Any) -> Any:
        with naming_damage(os.path.dirname(self.save_path or "")):
            return super().prepare_or_wait_for_session(*args, **kwargs)


class _Reader:
    """A checkpoint reader. What is whole in a damaged checkpoint can still be read."""

    def __init__(self, open_reader: Callable[[Any], Any], path: Any) -> None:
        self._path = path
        with naming_damage(path):
            self._reader = open_reader(path)

    def get_tensor(self, tensor_str: str) -> Any:
        with naming_damage(self._path):
            return self._reader.get_tensor(tensor_str)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reader, name)


def NewCheckpointReader(filepattern: Any) -> Any:
    return _Reader(tf.train.NewCheckpointReader, filepattern)


def load_checkpoint(ckpt_dir_or_file: Any) -> Any:
    return _Reader(tf.train.load_checkpoint, ckpt_dir_or_file)


def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    with naming_damage(ckpt_dir_or_file):
        return tf.train.load_variable(ckpt_dir_or_file, name)


def list_variables(ckpt_dir_or_file: Any) -> List[Tuple[str, List[int]]]:
    with naming_damage(ckpt_dir_or_file):
        return tf.train.list_variables(ckpt_dir_or_file)


def init_from_checkpoint(ckpt_dir_or_file: Any, assignment_map: Any) -> None:
    # The values are read much later, by the initializers, so look now.
    check_checkpoint(ckpt_dir_or_file)
    tf.train.init_from_checkpoint(ckpt_dir_or_file, assignment_map)


@functools.wraps(tf.train.warm_start)
def warm_start(ckpt_to_initialize_from: Any, *args: Any, **kwargs: Any) -> None:
    check_checkpoint(ckpt_to_initialize_from)
    tf.train.warm_start(ckpt_to_initialize_from, *args, **kwargs)


def argument(function: Callable[..., Any], name: str, args: Any, kwargs: Any) -> Any:
    """What a call of `function` passes for the parameter `name`; None if nothing."""
    return inspect.signature(function).bind_partial(*args, **kwargs).arguments.get(name)


@functools.wraps(tf.train.MonitoredTrainingSession)
def MonitoredTrainingSession(*args: Any, **kwargs: Any) -> Any:
    with naming_damage(argument(tf.train.MonitoredTrainingSession, "checkpoint_dir", args, kwargs)):
        return tf.train.MonitoredTrainingSession(*args, **kwargs)
