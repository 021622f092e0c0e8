"""The reader of CIFAR's files for Python, which scripts borrow from Keras to load a local copy."""

import pickle
from typing import List, Tuple

import numpy as np


def load_batch(fpath: str, label_key: str = "labels") -> Tuple[np.ndarray, List[int]]:
    """The images of one file, with channels first, and their labels."""
    with open(fpath, "rb") as file:
        batch = pickle.load(file, encoding="bytes")
    return batch[b"data"].reshape(-1, 3, 32, 32), batch[label_key.encode()]
