"""Adapters to the private names of Keras 2 and of TensorFlow's legacy layers."""
