import gc
import os
import sys

import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
# Its threads spin while they wait, on the cores that the other worker needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [os.environ.get("PYTHONPATH"), os.path.join(os.path.dirname(__file__), "quick_start")])
)
gc.set_threshold(200_000)


def pytest_sessionstart(session):
    # A tox environment must not go green on the wrong TensorFlow.
    expected = os.environ.get("EXPECTED_TENSORFLOW")
    if expected:
        import tensorflow

        # "2.22+" is that release or a later one.
        wanted = [int(part) for part in expected.rstrip("+").split(".")]
        found = [int(part) for part in tensorflow.__version__.split(".")[: len(wanted)]]
        if found < wanted or (found > wanted and not expected.endswith("+")):
            raise pytest.UsageError(f"expected TensorFlow {expected}, found {tensorflow.__version__}")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # The view switches eager mode off for the whole process, so its tests go last.
    if "tf1compat.v1" in sys.modules:
        raise pytest.UsageError("a test module imports tf1compat.v1: use the `tf1` fixture instead")
    items.sort(key=lambda item: "tf1" in item.fixturenames)
    # TensorFlow is a million objects that stay, which each collection would search again.
    gc.freeze()


@pytest.fixture
def tf1():
    """The view, with a fresh default graph."""
    import tf1compat.v1 as tf

    tf.reset_default_graph()
    yield tf
    tf.reset_default_graph()
