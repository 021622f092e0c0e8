"""The containers of tf.contrib.learn.datasets, and its CSV loaders."""

import csv
import importlib.util
import io
import os
from typing import Any, List, NamedTuple

import numpy as np

from tf1compat._backend import tf
from tf1compat.errors import InvalidValueError, UnsupportedError


class Dataset(NamedTuple):
    data: Any
    target: Any


class Datasets(NamedTuple):
    train: Any
    validation: Any
    test: Any


def _rows(filename: Any) -> List[List[str]]:
    with tf.io.gfile.GFile(os.fspath(filename), "rb") as file:
        content = file.read()
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("latin-1")
    return [row for row in csv.reader(io.StringIO(text, newline="")) if row]


def _split(filename: Any, rows: List[List[str]], target_dtype: Any, features_dtype: Any, target_column: int) -> Dataset:
    try:
        targets = [row.pop(target_column) for row in rows]
        return Dataset(np.array(rows, features_dtype), np.array(targets, target_dtype))
    except (IndexError, ValueError) as error:
        raise InvalidValueError(f"{filename} is not a table of the given types: {error}") from None


def load_csv_without_header(filename: Any, target_dtype: Any, features_dtype: Any, target_column: int = -1) -> Dataset:
    return _split(filename, _rows(filename), target_dtype, features_dtype, target_column)


def load_csv_with_header(filename: Any, target_dtype: Any, features_dtype: Any, target_column: int = -1) -> Dataset:
    """The header begins with the number of rows and the number of features."""
    header, *rows = _rows(filename) or [[]]
    table = _split(filename, rows, target_dtype, features_dtype, target_column)
    if [cell.strip() for cell in header[:2]] != [str(size) for size in table.data.shape]:
        raise InvalidValueError(
            f"{filename} has (rows, features) = {table.data.shape}, but its first line begins {header[:2]}.\n"
            "Correct that line, or use load_csv_without_header."
        )
    return table


def load_iris(data_path: Any = None) -> Dataset:
    if data_path is not None:
        return load_csv_with_header(data_path, int, float)
    if not importlib.util.find_spec("sklearn"):
        raise UnsupportedError(
            "load_iris() read a file that TensorFlow no longer ships.\nPass data_path, or install scikit-learn."
        )
    sizes, species = importlib.import_module("sklearn.datasets").load_iris(return_X_y=True)
    sizes[[34, 37]] = sizes[9]  # TensorFlow's copy was UCI's, which has these two rows wrong.
    return Dataset(sizes, species)


def load_boston(data_path: Any = None) -> Dataset:
    if data_path is None:
        raise UnsupportedError(
            "load_boston() read a file that TensorFlow no longer ships.\n"
            "Pass data_path, or use tf.keras.datasets.boston_housing."
        )
    return load_csv_with_header(data_path, float, float)
