"""An override that would never be called is refused."""

import pytest

from tests.support import after_original
from tf1compat import errors

pytestmark = after_original


def test_an_ignored_override_is_refused_when_the_class_is_used(tf1):
    class Grid(tf1.contrib.rnn.GridLSTMCell):
        def _compute(self, *args):
            return super()._compute(*args)

    with pytest.raises(errors.UnsupportedError, match="Grid overrides _compute"):
        Grid(2, num_frequency_blocks=[1])


def test_an_override_that_the_subclass_calls_itself_is_obeyed(tf1):
    class Mixin:
        def _compute(self, inputs):
            return inputs * 2

    class Half(Mixin, tf1.contrib.rnn.GridLSTMCell):
        pass

    class Whole(Half):
        def call(self, inputs, state):
            return [self._compute(part) for part in (inputs, state)]

    assert Whole(2, num_frequency_blocks=[1]).call(1, 2) == [2, 4]
    with pytest.raises(errors.UnsupportedError):
        Half(2, num_frequency_blocks=[1])
