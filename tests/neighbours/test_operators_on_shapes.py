import pytest

from tests.neighbours.support import execute

SOURCE = """
    import numpy
    shape, other = tf.TensorShape([None, 2]), tf.TensorShape([None, 2])
    result = shape == [None, 2], shape != [None, 2], shape == other, shape in [other], len(list(filter(None, shape)))
"""


@pytest.mark.parametrize("python2", [False, True])
def test_a_repaired_operator_compares_unknown_sizes_as_the_users_code_does(tf1, python2):
    # 1.15 itself runs this test too.
    assert execute(SOURCE, python2, tf=tf1, __name__="script", __file__=__file__)["result"] == (
        False,
        True,
        False,
        False,
        2,
    )
