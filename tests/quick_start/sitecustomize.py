"""On the path of the processes that tests start. A fifth of TensorFlow's import is spent searching for garbage."""

import gc

gc.set_threshold(1_000_000)
