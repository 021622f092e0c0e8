"""Keeps a dataset that calls Python or uses a variable from running ahead of its reader."""

import functools
from typing import Callable, Optional

from tf1compat import _patches
from tf1compat._backend import RELEASE, tf
from tf1compat._types import Dataset, Op

#: Tells from a dataset's last op whether the script could notice when its elements are made.
SeesTheScript = Callable[[Op], bool]


def keep_in_step(sees_the_script: SeesTheScript) -> None:
    """Later releases prefetch and map in parallel unasked. Where nothing can tell, that stays."""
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
