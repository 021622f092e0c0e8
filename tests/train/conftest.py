import pytest

from tests.train.support import control_flow_v2, tf


@pytest.fixture
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


@pytest.fixture(params=["ref", "resource"])
def variables(request, graph):
    """A fresh graph in which `get_variable` makes one kind of variable."""
    with tf.variable_scope(tf.get_variable_scope(), use_resource=request.param == "resource"):
        yield request.param


@pytest.fixture
def v1_control_flow():
    with control_flow_v2(False):
        yield


@pytest.fixture
def v2_control_flow():
    with control_flow_v2(True):
        yield


@pytest.fixture
def eager():
    """Eager execution, on 1.15 too."""
    from tensorflow.python.eager import context

    with context.eager_mode():
        yield
