"""Stands for TensorFlow's module of this name, wherever it is. What stayed at the old path is a husk that warns."""

import importlib
import importlib.util
import sys

_PACKAGE = "checkpoint" if importlib.util.find_spec("tensorflow.python.checkpoint") else "training"
sys.modules[__name__] = importlib.import_module(f"tensorflow.python.{_PACKAGE}.checkpoint_management")
