"""The launcher's options, and how they reach child processes."""

import os
from typing import Any, Dict, Mapping, NamedTuple, Optional, Sequence, Tuple

from tf1compat import _project, errors

VARIABLE = "TF1COMPAT_SETTINGS"
BOOTSTRAP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bootstrap")
MAX_SEED = 2**31 - 2


class Settings(NamedTuple):
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    seed: Optional[int] = None
    max_steps: Optional[int] = None
    python2: bool = False
    verbose: bool = False
    show_deprecations: bool = False
    #: The launched script, which is the user's wherever it lies.
    script: str = ""
    #: ("module:function", JSON value): each function is called with its value once the view is up.
    plugins: Sequence[Tuple[str, Any]] = ()
    tf32: bool = False
    allow_pickle: bool = False
    #: When the code was written, as in "2018-04-10"; empty where that is not known.
    as_of: str = ""


#: What is in force in this process; None where nothing is redirected.
active: Optional[Settings] = None


def validate(settings: Settings) -> None:
    for name in (*settings.include, *settings.exclude):
        if not isinstance(name, str) or not all(part.isidentifier() for part in name.split(".")):
            raise errors.InvalidValueError(f"{name!r} is not a package name. Spell it as in an import statement.")
    for name in set(settings.include) & set(settings.exclude):
        raise errors.InvalidValueError(f"{name!r} is both included and excluded. Name it once.")
    for what, value, most in (("seed", settings.seed, MAX_SEED), ("step limit", settings.max_steps, 2**63)):
        if value is not None and (not hasattr(value, "__index__") or not 0 <= value <= most):
            raise errors.InvalidValueError(f"The {what} must be a whole number from 0 to {most}, not {value!r}.")


def with_project(settings: Settings, project: Optional[_project.Project]) -> Settings:
    """Adds the flags of `tf1compat.toml`. Where both name a package, `settings` decides."""
    if project is None:
        return settings
    try:
        validate(Settings(project.include, project.exclude))
    except errors.InvalidValueError as error:
        raise errors.InvalidValueError(f"{project.path}: {error}") from None
    named = {*settings.include, *settings.exclude}
    return settings._replace(
        include=[*(name for name in project.include if name not in named), *settings.include],
        exclude=[*(name for name in project.exclude if name not in named), *settings.exclude],
        python2=settings.python2 or project.python2,
        as_of=settings.as_of or _project.date_of(project),
    )


def plain_environment(base: Mapping[str, str] = os.environ) -> Dict[str, str]:
    """An environment in which Python starts without the redirect."""
    environment = {key: value for key, value in base.items() if key not in (VARIABLE, "PYTHONPATH")}
    folders = [folder for folder in base.get("PYTHONPATH", "").split(os.pathsep) if folder != BOOTSTRAP]
    if any(folders):
        environment["PYTHONPATH"] = os.pathsep.join(folders)
    return environment


def environment(settings: Settings) -> Dict[str, str]:
    """An environment in which every Python process starts with these settings."""
    import json

    result = plain_environment()
    result["PYTHONPATH"] = os.pathsep.join(filter(None, [BOOTSTRAP, result.get("PYTHONPATH")]))
    result[VARIABLE] = json.dumps(settings._asdict(), default=int)
    if settings.seed is not None:
        # The order of a set of words often decides a vocabulary.
        result.setdefault("PYTHONHASHSEED", str(settings.seed))
    return result


def inherited() -> Optional[Settings]:
    import json

    return Settings(**json.loads(os.environ[VARIABLE])) if VARIABLE in os.environ else None
