"""Version names, and the ways back into the view."""

from tf1compat._catalog.rows import Modules, same_as, supplied

_VERSION = "tf1compat._legacy.version"

MODULES: Modules = {
    "": [
        supplied(_VERSION, "VERSION __version__=VERSION __git_version__=GIT_VERSION GIT_VERSION"),
        same_as("", "__compiler_version__=COMPILER_VERSION __cxx11_abi_flag__=CXX11_ABI_FLAG"),
        same_as("", "__monolithic_build__=MONOLITHIC_BUILD"),
        same_as("python", "pywrap_tensorflow"),
    ],
    "version": [supplied(_VERSION, "VERSION GIT_VERSION")],
    "compat": [supplied("tf1compat", "v1", on_original=True), supplied("tensorflow", "v2=compat.v2")],
}
