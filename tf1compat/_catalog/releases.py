"""From which release of a neighbour old code fails or computes something else, where only an earlier one cures it."""

from typing import Dict, NamedTuple, Optional, Tuple

Release = Tuple[int, ...]


class Change(NamedTuple):
    since: Release
    what: str = "was removed"  # completes "gym.make ... in gym 0.26"
    is_silent: bool = False
    #: The call fails only with more positional arguments than this.
    most_positional: Optional[int] = None
    #: The module whose import by the user's code brings the attribute back after all.
    restored_by: str = ""


#: By dotted path, which covers all that lies below it.
NAMES: Dict[str, Change] = {}
#: Attributes of a package's objects, by their name and the package that the file imports.
ATTRIBUTES: Dict[Tuple[str, str], Change] = {}


def _names(module: str, names: str, change: Change) -> None:
    NAMES.update({f"{module}.{name}": change for name in names.split()})


def _attributes(package: str, names: str, change: Change) -> None:
    ATTRIBUTES.update({(name, package): change for name in names.split()})


def _by_keyword(most_positional: int) -> Change:
    return Change((0, 10), "began to want keywords for these arguments", most_positional=most_positional)


# fmt: off

_names("gym", "make Env Wrapper ActionWrapper ObservationWrapper RewardWrapper",
       Change((0, 26), "lost seed(), and got other results from reset() and step(),"))
_names("gym", "wrappers.Monitor wrappers.monitor", Change((0, 23)))
_names("gym", "GoalEnv core.GoalEnv envs.robotics", Change((0, 22)))
_names("gym", "envs.classic_control.rendering", Change((0, 22)))
_names("gym", "utils.seeding.hash_seed utils.seeding.create_seed", Change((0, 26)))
_names("gym", "wrappers.FlattenDictWrapper", Change((0, 15, 4)))
_names("gym", "spaces.prng", Change((0, 11)))
_names("gym", "benchmarks scoreboard upload monitoring", Change((0, 9, 6)))
_names("gym", "undo_logger_setup", Change((0, 10, 8)))

_names("networkx", """from_numpy_matrix from_scipy_sparse_matrix read_gpickle to_numpy_matrix to_numpy_recarray
    to_scipy_sparse_matrix write_gpickle adj_matrix info OrderedDiGraph OrderedGraph pagerank_numpy pagerank_scipy
    read_shp""", Change((3,)))
_names("networkx", "read_yaml write_yaml", Change((2, 6)))
_names("networkx", """attracting_component_subgraphs biconnected_component_subgraphs connected_component_subgraphs
    strongly_connected_component_subgraphs weakly_connected_component_subgraphs""", Change((2, 4)))
_names("networkx", "from_pandas_dataframe to_pandas_dataframe", Change((2, 1)))
_names("networkx", "adjacency_matrix laplacian_matrix normalized_laplacian_matrix",
       Change((3,), "began to give a sparse array, whose `*` and `**` work by element,", is_silent=True))
_attributes("networkx", "node selfloop_edges number_of_selfloops nodes_with_selfloops", Change((2, 4)))
_attributes("networkx", """adjacency_iter adjacency_list degree_iter edge edges_iter neighbors_iter nodes_iter
    predecessors_iter successors_iter""", Change((2,)))

_names("librosa", "output", Change((0, 8)))
_names("librosa", "logamplitude core.logamplitude", Change((0, 6)))
_names("librosa", "feature.rmse filters.dct", Change((0, 7)))
_names("librosa", "display.waveplot", Change((0, 9)))
_names("librosa", """filters.mel feature.chroma_cqt feature.chroma_stft feature.melspectrogram feature.mfcc feature.rms
    feature.spectral_centroid feature.spectral_contrast feature.tonnetz get_duration""", _by_keyword(0))
_names("librosa", """load resample stft istft cqt core.load core.resample core.stft core.istft effects.pitch_shift
    effects.split effects.time_stretch effects.trim util.fix_length util.frame util.pad_center""", _by_keyword(1))

_names("skimage", "measure.compare_mse measure.compare_nrmse measure.compare_psnr measure.compare_ssim",
       Change((0, 18)))
_names("skimage", "draw.circle morphology.watershed util.pad", Change((0, 19)))
_names("matplotlib", "pyplot.hold", Change((3,)))
_names("matplotlib", "finance", Change((2, 2)))
_names("matplotlib", "mlab.bivariate_normal mlab.griddata mlab.normpdf mlab.PCA", Change((3, 1)))
_attributes("matplotlib", "tostring_rgb", Change((3, 10)))
_attributes("matplotlib", "set_axis_bgcolor", Change((2, 2)))
_names("moviepy", "editor", Change((2,)))
_names("gensim", "summarization models.wrappers models.doc2vec.LabeledSentence", Change((4,)))
_attributes("gensim", "index2word syn0", Change((4,)))

_attributes("pandas", """applymap as_matrix clip_lower clip_upper convert_objects get_values icol irow ix reindex_axis
    set_value""", Change((1,), restored_by="pandas"))
_attributes("PIL", "getoffset getsize getsize_multiline multiline_textsize textsize", Change((10,), restored_by="PIL"))
_attributes("sklearn", "get_feature_names", Change((1, 2), restored_by="sklearn.feature_extraction"))

#: When the names went that `python_names` lists as gone. One that is not here counts as gone from every release.
REMOVED: Dict[str, Release] = {}


def _removed(module: str, names: str, since: Release) -> None:
    REMOVED.update({f"{module}.{name}".lstrip("."): since for name in names.split()})


_removed("numpy", """geterrobj seterrobj ERR_CALL ERR_DEFAULT ERR_IGNORE ERR_LOG ERR_PRINT ERR_RAISE ERR_WARN
    FLOATING_POINT_SUPPORT FPE_DIVIDEBYZERO FPE_INVALID FPE_OVERFLOW FPE_UNDERFLOW SHIFT_DIVIDEBYZERO SHIFT_INVALID
    SHIFT_OVERFLOW SHIFT_UNDERFLOW UFUNC_BUFSIZE_DEFAULT UFUNC_PYVALS_NAME lookfor who add_newdoc_ufunc
    set_string_function get_array_wrap set_numeric_ops core.umath_tests""", (2,))
_removed("numpy", "Tester testing.raises testing.run_module_suite", (1, 25))
_removed("numpy", "MachAr", (1, 24))
_removed("numpy", "core.machar", (1, 22))
_removed("numpy", "sctypeNA typeNA", (1, 20))
_removed("numpy", "int_asbuffer", (1, 19))
_removed("scipy", """integrate.quadrature integrate.romberg signal.cascade signal.daub signal.morlet signal.qmf
    signal.cmplx_sort""", (1, 15))
_removed("scipy.signal", "bspline cubic quadratic impulse2 lsim2 step2", (1, 13))
_removed("scipy.signal", "slepian windows.slepian", (1, 6))
_removed("scipy.special", "clpmn lpmn lpn", (1, 17))
_removed("pandas", "Float64Index Int64Index UInt64Index", (2,))
_removed("pandas", "Panel SparseDataFrame SparseSeries", (0, 25))
_removed("pandas", "read_msgpack to_msgpack", (1,))
_removed("sklearn", "datasets.load_boston", (1, 2))
_removed("sklearn", "datasets.fetch_mldata", (0, 22))
_removed("sklearn.neighbors", "LSHForest", (0, 21))
_removed("sklearn.linear_model", "RandomizedLasso RandomizedLogisticRegression", (0, 21))
_removed("sklearn.mixture", "DPGMM GMM VBGMM", (0, 20))
_removed("tensorboard.plugins", "beholder debugger", (2, 3))
_removed("", "platform.dist platform.linux_distribution platform.popen", (3, 8))
_removed("plistlib", "readPlist readPlistFromBytes writePlist writePlistToBytes", (3, 9))
_removed("", "inspect.formatargspec asyncio.coroutine", (3, 11))
_removed("", "asynchat asyncore smtpd ssl.match_hostname ssl.wrap_socket", (3, 12))
_removed("distutils", "ccompiler cmd command core dist extension log sysconfig", (3, 12))
_removed("", "aifc audioop cgitb chunk crypt imghdr lib2to3 mailcap nntplib sndhdr sunau telnetlib uu xdrlib", (3, 13))

#: Releases before these use names that NumPy or Python has dropped, and so need --include.
#: The first key is the release of NumPy from which that holds.
_NEEDS_REPAIRS_BEFORE: Dict[Release, Dict[str, Release]] = {
    (0,): {"gym": (0, 22), "imgaug": (1,), "librosa": (0, 8, 1), "networkx": (2, 4)},
    (1, 24): {"gensim": (3, 8), "gym": (0, 26), "librosa": (0, 10), "networkx": (2, 5), "skvideo": (2,)},
    (2,): {"gym": (1,)},
}
MAY_NEED_REPAIRS = frozenset(top for limits in _NEEDS_REPAIRS_BEFORE.values() for top in limits)

# fmt: on

PACKAGES = frozenset([*(path.partition(".")[0] for path in NAMES), *(package for _, package in ATTRIBUTES)])


def needs_repairs(top: str, release: Release, numpy: Release) -> bool:
    """Whether this release of a package, known by its import name, works only as the user's code."""
    return any(numpy >= since and release < limits.get(top, ()) for since, limits in _NEEDS_REPAIRS_BEFORE.items())


def lookup(path: str) -> Tuple[str, Optional[Change]]:
    """The leading part of `path` that has changed, and how."""
    while path and path not in NAMES:
        path = path.rpartition(".")[0]
    return path, NAMES.get(path)
