"""`tf.contrib.image`."""

from tf1compat._catalog.deep_paths import LEGACY, extend, gathered
from tf1compat._catalog.rows import Modules, differs, supplied, unsupported

_OURS = f"{LEGACY}.image"
_NO_KERNEL = "needs a kernel that TensorFlow 2 does not ship."

MODULES: Modules = gathered(
    "contrib.image",
    "python.ops",
    {
        "dense_image_warp": [supplied(f"{_OURS}.warps", "dense_image_warp")],
        "image_ops": [
            supplied(
                f"{_OURS}.projective",
                """angles_to_projective_transforms compose_transforms flat_transforms_to_matrices
                matrices_to_flat_transforms rotate transform translate translations_to_projective_transforms""",
            ),
            supplied(f"{_OURS}.regions", "bipartite_match connected_components"),
        ],
        "interpolate_spline": [supplied(f"{_OURS}.warps", "interpolate_spline")],
        "single_image_random_dot_stereograms": [
            unsupported("single_image_random_dot_stereograms", _NO_KERNEL, "Draw them with NumPy inside tf.py_func.")
        ],
        "sparse_image_warp": [supplied(f"{_OURS}.warps", "sparse_image_warp")],
    },
)
MODULES["contrib.image.python.ops.distort_image_ops"] = [
    supplied(f"{_OURS}.colours", "adjust_hsv_in_yiq random_hsv_in_yiq")
]
MODULES["contrib.image.ops.gen_image_ops"] = [
    supplied(f"{_OURS}.projective", "image_projective_transform image_projective_transform_v2")
]
extend(
    MODULES,
    "contrib.image.python.ops.dense_image_warp",
    supplied(f"{_OURS}.warps", "_interpolate_bilinear=interpolate_bilinear"),
    differs(
        "_interpolate_bilinear", "with indexing='xy' stops at the right edges; 1.15 took the height for the width."
    ),
)
