"""What Keras's `func_dump` writes."""


def for_this_python(dump: object) -> object:
    return dump
