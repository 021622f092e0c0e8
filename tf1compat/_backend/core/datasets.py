"""How datasets and their iterators worked on 1.15."""

import functools
import inspect
import os
import sys
from typing import Callable, Optional

from tf1compat import _patches
from tf1compat._backend import RELEASE, tf
from tf1compat._types import Dataset, Op

#: Tells from a dataset's last op whether the script could notice when its elements are made.
SeesTheScript = Callable[[Op], bool]


def keep_in_step(sees_the_script: SeesTheScript) -> None:
    """Later releases prefetch and map in parallel unasked. That stays only where the script cannot tell."""
    if RELEASE < (2, 6):
        return
    from tensorflow.python.data.ops import dataset_ops, iterator_ops

    finish, make_initializer = dataset_ops.DatasetV2._apply_debug_options, iterator_ops.Iterator.make_initializer

    def in_step(dataset: Dataset) -> Dataset:
        if tf.executing_eagerly() or not sees_the_script(dataset._variant_tensor.op):
            return dataset
        options = tf.data.Options()
        for switch in ("inject_prefetch", "map_parallelization"):
            if getattr(dataset._options_attr.experimental_optimization, switch, False) is None:
                setattr(options.experimental_optimization, switch, False)
        return dataset.with_options(options)

    def finish_in_step(dataset: Dataset) -> Dataset:
        return finish(in_step(dataset))

    @functools.wraps(make_initializer)
    def initialize_in_step(self: object, dataset: Dataset, name: Optional[str] = None) -> Op:
        return make_initializer(self, in_step(dataset), name)

    _patches.replace("datasets", dataset_ops.DatasetV2, "_apply_debug_options", finish_in_step)
    _patches.replace("datasets", iterator_ops.Iterator, "make_initializer", initialize_in_step)


def read_across_graphs() -> None:
    """A one-shot iterator copies its dataset's ops, so they may be another graph's. Other iterators still refuse."""
    from tensorflow.python.data.ops import dataset_ops

    insist = dataset_ops._ensure_same_dataset_graph

    def insist_unless_one_shot(dataset: Dataset) -> None:
        if sys._getframe(1).f_code.co_name != "_make_one_shot_iterator":
            insist(dataset)

    _patches.replace("datasets", dataset_ops, "_ensure_same_dataset_graph", insist_unless_one_shot)


def interleave_by_cores() -> None:
    """Unless told, 1.15 took turns among as many datasets as there are cores. Now the parallel calls decide."""
    kind, automatic = tf.data.Dataset, tf.data.experimental.AUTOTUNE
    interleave = kind.interleave
    signature = inspect.signature(interleave)

    @functools.wraps(interleave)
    def interleave_as_of_old(*args: object, **kwargs: object) -> Dataset:
        bound = signature.bind(*args, **kwargs)
        length, calls = bound.arguments.get("cycle_length"), bound.arguments.get("num_parallel_calls")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        is_open = length is None or (isinstance(length, int) and length == automatic)
        # 1.15 refused more calls than that.
        if is_open and isinstance(calls, int) and calls <= cores:
            bound.arguments["cycle_length"] = cores
        return interleave(*bound.args, **bound.kwargs)

    _patches.replace("datasets", kind, "interleave", interleave_as_of_old)
