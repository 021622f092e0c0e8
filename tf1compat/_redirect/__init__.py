"""Decides who gets the view: the user's code does, installed libraries do not."""

import os
import sys
from typing import Iterable, Optional, Tuple, Union

from tf1compat import _project, _repairs
from tf1compat._redirect import settings


def _activate(wanted: settings.Settings) -> None:
    from tf1compat._neighbours import consent, era
    from tf1compat._redirect import importlib_bootstrap, owners, reporting, sources

    settings.validate(wanted)
    is_first = settings.active is None
    settings.active = wanted
    consent.to_pickles, era.date = wanted.allow_pickle, wanted.as_of
    owners.is_users_file.cache_clear()
    if is_first:
        sources.install()
        reporting.install()
        importlib_bootstrap.install()
    reporting.silence_deprecations()
    sources.prepare(vars(sys.modules["__main__"]))
    if wanted.verbose:
        _repairs.announce()


def resume() -> None:
    """Takes up, as a process starts, the settings that its parent left in the environment."""
    wanted = settings.inherited()
    assert wanted is not None
    _activate(wanted)
    _seed(wanted.seed)


def _project_of_the_program() -> Optional[_project.Project]:
    """A notebook has no script, and a tool such as pytest has one that is not the user's."""
    from tf1compat._redirect import owners

    script = getattr(sys.modules.get("__main__"), "__file__", None)
    is_users = (
        isinstance(script, str) and owners.is_users_file("__main__", script) and "bin" not in script.split(os.sep)[-2:]
    )
    return _project.find(str(script) if is_users else os.curdir)


def follow_project() -> None:
    """For migrated code, which runs under plain Python: its old libraries still need the view and the repairs."""
    project = None if settings.active else _project_of_the_program()
    if project and project.include:
        install()


def _seed(seed: Optional[int]) -> None:
    from tf1compat._redirect import randomness

    if seed is not None:
        randomness.seed(seed)


def _names(packages: Union[str, Iterable[str]]) -> Tuple[str, ...]:
    return (packages,) if isinstance(packages, str) else tuple(packages)


def install(
    *,
    include: Union[str, Iterable[str]] = (),
    exclude: Union[str, Iterable[str]] = (),
    seed: Optional[int] = None,
    max_steps: Optional[int] = None,
    python2: bool = False,
    verbose: bool = False,
    show_deprecations: bool = False,
    tf32: bool = False,
    allow_pickle: bool = False,
) -> None:
    """From now on, the user's `import tensorflow` gives TensorFlow 1.15's namespace, in child processes too.

    The arguments are the options of `tf1compat run`. Calling it again adds to the options in force.

    >>> import tf1compat
    >>> tf1compat.install()
    >>> import tensorflow as tf
    >>> with tf.Session() as session:
    ...     session.run(tf.contrib.layers.flatten(tf.ones([2, 3, 4]))).shape
    (2, 12)
    """
    earlier = settings.active or settings.with_project(settings.Settings(), _project_of_the_program())
    include, exclude = _names(include), _names(exclude)
    wanted = earlier._replace(
        include=(*(name for name in earlier.include if name not in exclude), *include),
        exclude=(*(name for name in earlier.exclude if name not in include), *exclude),
        seed=earlier.seed if seed is None else seed,
        max_steps=earlier.max_steps if max_steps is None else max_steps,
        python2=earlier.python2 or python2,
        verbose=earlier.verbose or verbose,
        show_deprecations=earlier.show_deprecations or show_deprecations,
        tf32=earlier.tf32 or tf32,
        allow_pickle=earlier.allow_pickle or allow_pickle,
    )
    _activate(wanted)
    _seed(seed)
    os.environ.update(settings.environment(wanted))
    if "tf1compat.v1._startup" in sys.modules:
        sys.modules["tf1compat.v1._startup"].apply(settings.Settings(seed=seed, max_steps=max_steps, tf32=tf32))
