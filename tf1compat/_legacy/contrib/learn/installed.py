"""Which of the optional data libraries are there. Neither is imported, since that takes long."""

from importlib.util import find_spec

HAS_PANDAS = find_spec("pandas") is not None
HAS_DASK = HAS_PANDAS and find_spec("dask") is not None
