import os

import pytest

from tf1compat import _old_keras
from tf1compat._old_keras import finding

#: Then the view's `_keras` is not the imitation.
HAS_REAL_KERAS = finding.has("keras")
FOLDER = os.environ.get(_old_keras.VARIABLE, "")

needs_real_keras = pytest.mark.skipif(not FOLDER, reason=f"needs Keras 2.2.4 in the folder {_old_keras.VARIABLE}")
needs_imitation = pytest.mark.skipif(HAS_REAL_KERAS, reason="the real Keras is installed")
