"""The moving average that corrects for its start at zero, which has no public name."""

from tensorflow.python.training.moving_averages import assign_moving_average

__all__ = ["assign_moving_average"]
