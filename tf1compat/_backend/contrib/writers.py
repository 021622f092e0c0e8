"""Where TensorFlow's hooks get the class of their summary writers from."""

from tensorflow.python.summary.writer import writer, writer_cache


def swap_writer_class(new: type) -> type:
    """Returns the class that was in use."""
    old = writer.FileWriter
    writer.FileWriter = writer_cache.FileWriter = new
    return old
