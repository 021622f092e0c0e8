"""The MNIST loader of TensorFlow's tutorials."""

import gzip
import os
import struct
import zlib
from typing import Any, Optional, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.session.seeds import get_seed
from tf1compat._legacy.contrib.learn import datasets, files
from tf1compat.errors import InvalidTypeError, InvalidValueError

DEFAULT_SOURCE_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"
MIRRORS = (DEFAULT_SOURCE_URL, "https://ossci-datasets.s3.amazonaws.com/mnist/")
#: Old scripts name the data's first home, which no longer serves it.
_FIRST_HOME = "://yann.lecun.com/exdb/mnist"
SHA256 = {
    "train-images-idx3-ubyte.gz": "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
    "train-labels-idx1-ubyte.gz": "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    "t10k-images-idx3-ubyte.gz": "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    "t10k-labels-idx1-ubyte.gz": "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
}


def _parse_idx(file: Any, rank: int) -> Any:
    """The bytes in an IDX file, gzipped or not: browsers often unpack what they download."""
    content = file.read()
    try:
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        magic, *shape = struct.unpack_from(f">{rank + 1}I", content)
        if magic != 0x800 + rank:
            raise ValueError(f"invalid magic number {magic}")
        return np.ndarray(shape, np.uint8, content, offset=4 * (rank + 1))
    except (EOFError, OSError, TypeError, ValueError, struct.error, zlib.error) as error:
        name, kind = getattr(file, "name", "The file"), "labels" if rank == 1 else "images"
        raise InvalidValueError(
            f"{name} is damaged or does not hold MNIST {kind} ({error}).\nDelete it, and it will be downloaded again."
        ) from None


def dense_to_one_hot(labels_dense: Any, num_classes: int) -> Any:
    return np.eye(num_classes)[labels_dense.ravel()]


def extract_images(f: Any) -> Any:
    """The images in an open file, as uint8 [index, y, x, 1]."""
    print("Extracting", f.name)
    return _parse_idx(f, 3)[..., None]


def extract_labels(f: Any, one_hot: bool = False, num_classes: int = 10) -> Any:
    print("Extracting", f.name)
    labels = _parse_idx(f, 1)
    if one_hot and labels.size and labels.max() >= num_classes:
        raise InvalidValueError(
            f"{f.name} has the label {labels.max()}, beyond {num_classes} classes. Set one_hot=False."
        )
    return dense_to_one_hot(labels, num_classes) if one_hot else labels


class DataSet:
    """Images and labels, served in batches. As in 1.15, making one seeds NumPy's global generator."""

    def __init__(
        self,
        images: Any,
        labels: Any,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = tf.float32,
        reshape: bool = True,
        seed: Optional[int] = None,
    ) -> None:
        graph_seed, own_seed = get_seed(seed)
        np.random.seed(graph_seed if seed is None else own_seed)
        pixel_type = tf.as_dtype(dtype).base_dtype
        if pixel_type not in (tf.uint8, tf.float32):
            raise InvalidTypeError(f"Invalid image dtype {pixel_type.name}: use uint8 or float32.")
        if not fake_data:
            if len(images) != len(labels):
                raise InvalidValueError(f"There are {len(images)} images but {len(labels)} labels.")
            if reshape:
                if images.shape[3:] != (1,):
                    raise InvalidValueError(f"Only [n, y, x, 1] is flattened, not {images.shape}. Pass reshape=False.")
                images = images.reshape(len(images), images.shape[1] * images.shape[2])
            if pixel_type == tf.float32:
                images = images.astype(np.float32) * np.float32(1 / 255)
        self.one_hot = one_hot
        # Scripts assign to these names, to train on a subset or to start an epoch over.
        self._images, self._labels = images, labels
        self._num_examples = 10000 if fake_data else len(images)
        self._index_in_epoch = self._epochs_completed = 0

    images = property(lambda self: self._images)
    labels = property(lambda self: self._labels)
    num_examples = property(lambda self: self._num_examples)
    epochs_completed = property(lambda self: self._epochs_completed)

    def _shuffle(self) -> None:
        order = np.random.permutation(self._num_examples)
        self._images, self._labels = self.images[order], self.labels[order]

    def _take(self, count: int) -> Tuple[Any, Any]:
        rows = slice(self._index_in_epoch, self._index_in_epoch + count)
        self._index_in_epoch += count
        return self._images[rows], self._labels[rows]

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> Tuple[Any, Any]:
        """The next images and labels. A batch that passes the end of an epoch is filled from the next one."""
        if fake_data:
            return [[1] * 784] * batch_size, [[1] + [0] * 9 if self.one_hot else 0] * batch_size
        if shuffle and not self._epochs_completed and not self._index_in_epoch:
            self._shuffle()
        left = self._num_examples - self._index_in_epoch
        if batch_size <= left:
            return self._take(batch_size)
        old_images, old_labels = self._take(left)
        self._epochs_completed += 1
        self._index_in_epoch = 0
        if shuffle:
            self._shuffle()
        images, labels = self._take(batch_size - left)
        return np.concatenate([old_images, images]), np.concatenate([old_labels, labels])


def _open(name: str, folder: str, source_url: Optional[str]) -> Any:
    """Opens one of the four files, after downloading it if need be. A file that is already there is never replaced."""
    path = os.path.join(folder, name)
    unpacked = path[: -len(".gz")]
    for present in path, unpacked:
        if tf.io.gfile.exists(present) and not tf.io.gfile.isdir(present):
            return tf.io.gfile.GFile(present, "rb")

    def verify(partial: str) -> None:
        with tf.io.gfile.GFile(partial, "rb") as file:
            try:
                _parse_idx(file, 3 if "images" in name else 1)
            except InvalidValueError:
                raise InvalidValueError("what it served is damaged or is not MNIST data") from None

    if not source_url or source_url in (DEFAULT_SOURCE_URL, *MIRRORS) or _FIRST_HOME in source_url:
        files.download(path, [mirror + name for mirror in MIRRORS], SHA256[name])
    else:
        # Fashion-MNIST and others use the same file names, so only the format can be checked.
        files.download(path, [source_url + name], verify=verify)
    return tf.io.gfile.GFile(path, "rb")


def read_data_sets(
    train_dir: Any,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = tf.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: Optional[int] = None,
    source_url: Optional[str] = DEFAULT_SOURCE_URL,
) -> datasets.Datasets:
    """The train, validation and test sets from the files in `train_dir`. Those that are missing are downloaded."""

    def read(part: str) -> Tuple[Any, Any]:
        with _open(f"{part}-images-idx3-ubyte.gz", train_dir, source_url) as file:
            images = extract_images(file)
        with _open(f"{part}-labels-idx1-ubyte.gz", train_dir, source_url) as file:
            return images, extract_labels(file, one_hot)

    parts: Any = [([], []) for _ in range(3)]
    if not fake_data:
        (images, labels), test = read("train"), read("t10k")
        if not 0 <= validation_size <= len(images):
            raise InvalidValueError(f"validation_size must be between 0 and {len(images)}, not {validation_size}.")
        held_out, kept = slice(validation_size), slice(validation_size, None)
        parts = [(images[kept], labels[kept]), (images[held_out], labels[held_out]), test]
    return datasets.Datasets(*(DataSet(x, y, fake_data, one_hot, dtype, reshape, seed) for x, y in parts))


def load_mnist(train_dir: Any = "MNIST-data") -> datasets.Datasets:
    return read_data_sets(train_dir)


def load_dataset(name: str, size: str = "small", test_with_fake_data: bool = False) -> Any:
    """A data set by name. The other two arguments only ever concerned "dbpedia"."""
    loaders: Any = {"mnist": load_mnist, "iris": datasets.load_iris, "boston": datasets.load_boston}
    if name not in loaders:
        raise InvalidValueError(f"The data set {name!r} is not supplied. Read a copy with load_csv_without_header.")
    return loaders[name]()
