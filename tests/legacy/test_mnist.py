"""The MNIST loader, against a server on loopback."""

import functools
import gzip
import hashlib
import http.server
import importlib
import struct
import threading
import urllib.request

import numpy as np
import pytest

from tests.probes import kit
from tf1compat import errors

IMAGES = np.random.RandomState(0).randint(256, size=(6, 28, 28)).astype("uint8")
LABELS = np.uint8([3, 1, 4, 1, 5, 9])


def idx(array):
    return struct.pack(f">{array.ndim + 1}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


FILES = {
    f"{part}-{kind}-ubyte.gz": gzip.compress(idx(array[:count]))
    for part, count in (("train", 6), ("t10k", 2))
    for kind, array in (("images-idx3", IMAGES), ("labels-idx1", LABELS))
}
FIRST = "train-images-idx3-ubyte.gz"


class Handler(http.server.BaseHTTPRequestHandler):
    """The first part of the path says how to serve the file."""

    def do_GET(self):
        self.server.asked.append(self.path)
        _, manner, name = self.path.split("/")
        if manner == "gone":
            return self.send_error(404)
        body = {"page": b"<html>Sign in</html>", "altered": gzip.compress(idx(IMAGES + 1))}.get(manner, FILES[name])
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:100] if manner == "cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=functools.partial(server.serve_forever, 0.01), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def use_mirrors(tf1, server, monkeypatch):
    """Points the loader at the server, and stops any request for another address before it is made."""
    loader = importlib.import_module("tf1compat._legacy.mnist_data")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def open_locally(url, **options):
        assert url.startswith(server.url + "/")
        return direct.open(url, **options)

    def use(*manners):
        monkeypatch.setattr(loader, "MIRRORS", [f"{server.url}/{manner}/" for manner in manners])

    monkeypatch.setattr(urllib.request, "urlopen", open_locally)
    monkeypatch.setattr(loader, "SHA256", {name: hashlib.sha256(body).hexdigest() for name, body in FILES.items()})
    use("good")
    return use


@pytest.fixture
def read(tf1, use_mirrors, tmp_path):
    input_data = kit.module(tf1, "examples.tutorials.mnist.input_data")
    return functools.partial(input_data.read_data_sets, tmp_path / "a folder", validation_size=2)


def contents(tmp_path):
    return {path.name: path.read_bytes() for path in (tmp_path / "a folder").iterdir()}


def place(tmp_path, files):
    (tmp_path / "a folder").mkdir()
    for name, body in files.items():
        (tmp_path / "a folder" / name).write_bytes(body)


def test_downloads_once_from_the_first_mirror_that_is_intact(read, use_mirrors, server, tmp_path):
    use_mirrors("gone", "altered", "cut", "good")
    train, validation, test = read(one_hot=True)
    assert contents(tmp_path) == FILES
    np.testing.assert_allclose(train.images, IMAGES[2:].reshape(4, 784) / 255, rtol=1e-6)
    assert validation.labels.argmax(1).tolist() == [3, 1] and test.num_examples == 2
    server.asked.clear()
    assert read().train.labels.tolist() == [4, 1, 5, 9] and server.asked == []


@pytest.mark.parametrize("manner, reason", [("gone", "404"), ("altered", "checksum"), ("cut", "stopped after 100")])
def test_a_failed_download_leaves_nothing(read, use_mirrors, tmp_path, manner, reason):
    use_mirrors(manner)
    with pytest.raises(OSError, match=f"(?s){FIRST}.*{reason}.*by hand"):
        read()
    assert contents(tmp_path) == {}


def test_the_first_home_of_the_data_stands_for_the_mirrors(read, server):
    read(source_url="http://yann.lecun.com/exdb/mnist/")
    assert sorted(server.asked) == sorted(f"/good/{name}" for name in FILES)


def test_another_source_needs_the_format_but_not_the_checksums(read, server, tmp_path):
    with pytest.raises(OSError, match="not MNIST"):
        read(source_url=f"{server.url}/page/")
    assert contents(tmp_path) == {}
    for name in set(FILES) - {FIRST}:
        (tmp_path / "a folder" / name).write_bytes(FILES[name])
    assert (read(source_url=f"{server.url}/altered/", dtype="uint8").train.images[0] == IMAGES[2].ravel() + 1).all()


def test_unpacked_files_are_read(read, server, tmp_path):
    place(tmp_path, {name if name == FIRST else name[:-3]: gzip.decompress(body) for name, body in FILES.items()})
    assert read(reshape=False).train.images.shape == (4, 28, 28, 1) and server.asked == []


@pytest.mark.parametrize("body", [b"", FILES[FIRST][:200], idx(IMAGES)[:-1], idx(np.tile(LABELS, 3))], ids=len)
def test_a_damaged_file_is_named_and_kept(read, server, tmp_path, body):
    place(tmp_path, {FIRST: body})
    with pytest.raises(errors.InvalidValueError, match=FIRST):
        read()
    assert contents(tmp_path) == {FIRST: body} and server.asked == []


def test_the_validation_set_must_fit(read):
    with pytest.raises(ValueError, match="between 0 and 6"):
        read(validation_size=7)


def test_the_tutorial_model(tf1):
    mnist = kit.module(tf1, "examples.tutorials.mnist.mnist")
    images, labels = IMAGES.reshape(6, -1) / np.float32(255), LABELS.astype("int32")
    logits = mnist.inference(images, 5, 4)
    loss = mnist.loss(logits, labels)
    train_op = mnist.training(loss, 0.1)
    with tf1.Session() as session:
        kit.initialize(tf1, session)
        weights = session.run({variable.op.name: variable for variable in tf1.global_variables()})
        before, correct = session.run([loss, mnist.evaluation(logits, labels)])
        session.run(train_op)
        assert session.run("global_step:0") == 1 and session.run(loss) < before
    values = images
    for layer in "hidden1", "hidden2", "softmax_linear":
        values = np.maximum(values, 0) @ weights[f"{layer}/weights"] + weights[f"{layer}/biases"]
    assert before == pytest.approx(np.mean(np.log(np.exp(values).sum(1)) - values[range(6), labels]), rel=1e-4)
    assert correct == (values.argmax(1) == labels).sum()
