"""Version names, and the ways back into the view."""

from tf1compat._catalog.rows import SUPPLIED, Modules, passthrough, same_as, supplied

_VERSION = "tf1compat._legacy.version"
# So that `run --seed` holds for ops that derive their own seeds.
_GET_SEED = supplied("tf1compat._backend.session.seeds", "get_seed", on_original=True)
_V2 = ["compat.v2", *(f"compat.v2.{name}" for name in "bitwise image linalg math nn random sparse strings".split())]

MODULES: Modules = {
    "": [
        supplied(_VERSION, "VERSION __version__=VERSION __git_version__=GIT_VERSION GIT_VERSION"),
        same_as("", "__compiler_version__=COMPILER_VERSION __cxx11_abi_flag__=CXX11_ABI_FLAG"),
        same_as("", "__monolithic_build__=MONOLITHIC_BUILD"),
        same_as("python", "pywrap_tensorflow"),
        _GET_SEED,
    ],
    "random": [_GET_SEED],
    "version": [supplied(_VERSION, "VERSION GIT_VERSION")],
    "compat": [supplied("tf1compat", "v1", on_original=True)],
    # Modules of the view, so that their functions show 1.15's signatures.
    **{path: [passthrough(f"tensorflow.{path}", SUPPLIED)] for path in _V2},
}
MODULES["compat.v2"].append(supplied("tf1compat._backend.version_2", "keras"))
