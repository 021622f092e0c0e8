"""TensorFlow 1.15's namespace on the installed release: `import tf1compat.v1 as tf`. Switches graph mode on."""

from tf1compat._redirect import follow_project as _follow_project
from tf1compat._redirect import randomness as _randomness

_follow_project()
with _randomness.undisturbed():
    from tf1compat.v1._startup import start as _start

    _start(__name__)
