"""The package that holds `keras` and its companions in `sys.modules`."""

import sys
from typing import List

from tf1compat._old_keras import loading

__path__: List[str] = []

sys.meta_path.insert(0, loading.Finder())
