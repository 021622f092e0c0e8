"""The rows of `tensorflow.python`, `tensorflow.core` and kin, a file per concern."""
