"""What the smaller neighbours have lost."""

from tf1compat._catalog.python_names.tables import (
    ALWAYS,
    MEMBERS,
    MODULES,
    WITHOUT,
    adapted,
    gone,
    merged,
    moved,
    ours,
    rewritten,
)

# fmt: off
# TensorBoard 2 keeps the summaries for graphs in a submodule.
moved("tensorboard.summary", "tensorboard.summary.v1", """audio audio_pb custom_scalar custom_scalar_pb histogram
    histogram_pb image image_pb pr_curve pr_curve_pb pr_curve_raw_data_op pr_curve_raw_data_pb pr_curve_streaming_op
    scalar scalar_pb text text_pb""", since=(2,))

gone("tensorboard.plugins", "beholder debugger", "Write summaries instead.", MODULES)

# gast 0.2
ours("gast", "old_gast", "Bytes Ellipsis=EllipsisNode NameConstant Num Str")

# Numba 0.48
merged("numba", "decorators", "numba.core.decorators")

# setuptools
rewritten("", "pkg_resources", "old_pkg_resources")

# Pillow 6
MEMBERS["PIL"] = "pillow_members"
moved("PIL", "PIL", "PILLOW_VERSION=__version__")
moved("PIL.Image", "PIL.Image", """ANTIALIAS=LANCZOS CUBIC=BICUBIC LINEAR=BILINEAR PILLOW_VERSION=__version__
    fromstring=frombytes""")

# h5py 2.10
adapted("h5py", "File", "old_h5py.same_name", (3,), ALWAYS)
adapted("h5py", "AttributeManager Dataset Group", "old_h5py.same_name", (3,))
merged("h5py", "highlevel")
moved("h5py", "h5py", "get_enum=check_enum_dtype get_vlen=check_vlen_dtype new_vlen=vlen_dtype")

# PyYAML 3.13
adapted("yaml", "load load_all", "old_yaml.load", (5, 1), f"{WITHOUT}Loader")
# fmt: on
