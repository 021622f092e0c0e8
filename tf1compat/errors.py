"""The errors that tf1compat raises. Each is also the built-in type that fits, and names the way out."""


class Error(Exception):
    """Base class of every error below."""


class InvalidValueError(Error, ValueError):
    """An argument, a graph or a file that cannot be used as it is."""


class InvalidTypeError(Error, TypeError):
    """An argument of the wrong kind."""


class EagerModeError(InvalidValueError, InvalidTypeError):
    """An eager value, or eager mode, where a graph is needed."""


class UnsupportedError(Error, NotImplementedError):
    """Something TensorFlow 1.15 did that cannot be done faithfully here."""


class UnsupportedNameError(Error, AttributeError):
    """A TensorFlow 1.15 name that cannot be supplied, reached as an attribute."""


class UnsupportedImportError(Error, ImportError):
    """A TensorFlow 1.15 name that cannot be supplied, reached by an import or for want of a package."""
