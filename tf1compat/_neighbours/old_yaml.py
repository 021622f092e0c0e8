"""`yaml.load` without a Loader. It reads Python's plain types and the user's own tags, and builds no other object."""

from tf1compat._neighbours.kinds import Argument, File, Function, Note
from tf1compat._neighbours.optional import needed

yaml = needed("yaml")
_PYTHON_TAG = "tag:yaml.org,2002:python/"


def _refuse(loader: object, suffix: str, node: Argument) -> None:
    problem = (
        f"!!python/{suffix} could run any code, so yaml.load does not build it unasked. "
        "If you trust the file, pass Loader=yaml.UnsafeLoader"
    )
    raise yaml.constructor.ConstructorError(None, None, problem, node.start_mark)


def _loader() -> type:
    """Made for each call, since `yaml.add_constructor` may have taught FullLoader more."""
    inherited = yaml.FullLoader.yaml_multi_constructors.items()
    kept = {tag: build for tag, build in inherited if not str(getattr(build, "__module__", "")).startswith("yaml.")}
    return type("Loader", (yaml.FullLoader,), {"yaml_multi_constructors": {**kept, _PYTHON_TAG: _refuse}})


def load(real: Function, note: Note) -> Function:
    def adapted(stream: File, Loader: object = None) -> object:
        if Loader is None:
            note("needs no Loader")
        return real(stream, Loader or _loader())

    return adapted
