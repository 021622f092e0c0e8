"""Turns what TensorFlow 1 stored into a model that needs no tf1compat. `job` has the steps in order."""
