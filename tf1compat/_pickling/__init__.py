"""Makes pickles pass between TensorFlow 1.15 and the view, in both directions."""

from tf1compat._pickling.reading import install, stand_in_module
from tf1compat._pickling.writing import as_at_home, give_old_name

__all__ = ["as_at_home", "give_old_name", "install", "stand_in_module"]
