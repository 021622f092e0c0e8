"""The functions of `tf.train` that later releases have changed."""

from typing import Callable, Iterator, Optional

from tf1compat._backend import tf
from tf1compat._types import Session, Tensor


def checkpoints_iterator(
    checkpoint_dir: str,
    min_interval_secs: float = 0,
    timeout: Optional[float] = None,
    timeout_fn: Optional[Callable[[], bool]] = None,
) -> Iterator[str]:
    """Yields each new checkpoint. After a wait of `timeout` seconds in vain, `timeout_fn` says whether to give up."""
    # TensorFlow's now asks `timeout_fn` after every checkpoint too, and so may end an evaluation loop at the first.
    latest = None
    while True:
        # Each round starts by finding again the checkpoint that the last one ended with.
        for path in tf.train.checkpoints_iterator(checkpoint_dir, min_interval_secs, timeout):
            if path != latest:
                latest = path
                yield path
        if timeout_fn is None or timeout_fn():
            return


def global_step(sess: Session, global_step_tensor: Tensor) -> int:
    """The step as an int, even where the variable that counts it is a float."""
    return int(tf.train.global_step(sess, global_step_tensor))
