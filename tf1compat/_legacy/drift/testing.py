"""`tf.test.TestCase`, whose assertions judge as they did beside the Python, NumPy and protobuf of 1.15."""

import copy
from typing import Any, ContextManager, Optional, Sequence, Union

import numpy as np
from google.protobuf import text_format

from tf1compat._backend import tf
from tf1compat._types import Graph, Message, Session

Config = Optional[Message]

_ALIASES = {
    "assertAlmostEquals": "assertAlmostEqual",
    "assertEquals": "assertEqual",
    "assertNotAlmostEquals": "assertNotAlmostEqual",
    "assertNotEquals": "assertNotEqual",
    "assertNotRegexpMatches": "assertNotRegex",
    "assertRaisesRegexp": "assertRaisesRegex",
    "assertRegexpMatches": "assertRegex",
    "assert_": "assertTrue",
    "failIf": "assertFalse",
    "failIfAlmostEqual": "assertNotAlmostEqual",
    "failIfEqual": "assertNotEqual",
    "failUnless": "assertTrue",
    "failUnlessAlmostEqual": "assertAlmostEqual",
    "failUnlessEqual": "assertEqual",
    "failUnlessRaises": "assertRaises",
}


def _widened(value: Any) -> Any:
    """NumPy 2 subtracts a Python float from a float32 in single precision. NumPy 1 used double."""
    return float(value) if isinstance(value, np.floating) else value


def round_numbers(message: Message) -> Message:
    """Rounds, in place, every float of a message to 6 decimals and every double to 7."""
    for field, value in message.ListFields():
        decimals = {field.TYPE_FLOAT: 6, field.TYPE_DOUBLE: 7}.get(field.type)
        if decimals and isinstance(value, float):
            setattr(message, field.name, round(value, decimals))
        elif decimals:
            value[:] = [round(number, decimals) for number in value]
        elif field.message_type:
            is_single = hasattr(value, "ListFields")
            parts = [value] if is_single else value.values() if hasattr(value, "values") else value
            for part in parts:
                if hasattr(part, "ListFields"):
                    round_numbers(part)
    return message


def assert_proto_equal(
    self: Any,
    a: Union[str, Message],
    b: Message,
    check_initialized: bool = True,
    normalize_numbers: bool = False,
    msg: Optional[str] = None,
) -> None:
    """Fails the test `self`, with a diff, unless the messages are equal. `a` may be in text format."""
    pair = [text_format.Merge(a, type(b)()) if isinstance(a, str) else a, b]  # type: ignore[type-var]
    unset = [field for message in pair for field in message.FindInitializationErrors()] if check_initialized else []
    if unset:
        self.fail(f"Required fields are not set: {', '.join(unset)}")
    if normalize_numbers:
        pair = [round_numbers(copy.deepcopy(message)) for message in pair]
    self.assertMultiLineEqual(*map(text_format.MessageToString, pair), msg=msg)


class TestCase(tf.test.TestCase):
    """Base class for tests that run graphs. Unlike in later releases, a session's ops stay on the CPU unless asked."""

    def session(
        self, graph: Optional[Graph] = None, config: Config = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> ContextManager[Session]:
        return super().session(graph, config, use_gpu, force_gpu)

    def cached_session(
        self, graph: Optional[Graph] = None, config: Config = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> ContextManager[Session]:
        return super().cached_session(graph, config, use_gpu, force_gpu)

    def test_session(
        self, graph: Optional[Graph] = None, config: Config = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> ContextManager[Session]:
        return super().test_session(graph, config, use_gpu, force_gpu)

    def assertAlmostEqual(self, first: Any, second: Any, *args: Any, **kwargs: Any) -> None:
        super().assertAlmostEqual(_widened(first), _widened(second), *args, **kwargs)

    def assertNotAlmostEqual(self, first: Any, second: Any, *args: Any, **kwargs: Any) -> None:
        super().assertNotAlmostEqual(_widened(first), _widened(second), *args, **kwargs)

    def assertArrayNear(
        self, farray1: Sequence[float], farray2: Sequence[float], err: float, msg: Optional[str] = None
    ) -> None:
        """Compares number by number, so a column may be near a row."""
        self.assertEqual(len(farray1), len(farray2), msg)
        for pair in zip(farray1, farray2):
            self.assertNear(*(float(np.squeeze(each)) for each in pair), err, msg)

    def assertProtoEquals(self, expected_message_maybe_ascii: Any, message: Message, msg: Optional[str] = None) -> None:
        # TensorFlow's own raises an AttributeError beside protobuf 7, unless the two are equal to the bit.
        self.assertIsInstance(expected_message_maybe_ascii, (str, type(message)), msg)
        if expected_message_maybe_ascii != message:
            assert_proto_equal(self, expected_message_maybe_ascii, message, normalize_numbers=True, msg=msg)

    def __getattr__(self, name: str) -> Any:
        if name not in _ALIASES:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self, _ALIASES[name])
