"""TensorBoard 1.15's summaries for graphs, under the names that they had."""

import pytest

from tf1compat import _neighbours


def test_summaries_are_those_for_graphs(tf1):
    layout = pytest.importorskip("tensorboard.plugins.custom_scalar.layout_pb2")
    summary = _neighbours.load("tensorboard").summary
    assert summary.custom_scalar_pb(layout.Layout()).value[0].tag == "custom_scalars__config__"
    with tf1.Session() as session:
        written = tf1.Summary.FromString(session.run(summary.scalar("loss", 1.5)))
    assert tf1.make_ndarray(written.value[0].tensor) == 1.5
