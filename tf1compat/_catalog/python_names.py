"""What NumPy has lost since 1.18, SciPy since 1.1, and the standard library since Python 3.7 and 2.7.

The run-time repairs, the hints, `scan` and `migrate` all read these tables. Paths are dotted and absolute. In a list
of names, `old=new` takes a name from another attribute of its source, which may be dotted.
"""

from typing import Dict, Optional, Tuple

from tf1compat._catalog.merging import DefinedTwiceError
from tf1compat._catalog.rows import SUPPLIED, Entry, Row, join, same_as, supplied, unsupported

# Besides the keywords that it passes, what shows that a call needs an adapter.
ALWAYS = "<always>"
RAGGED = "<ragged>"
ITERATOR = "<iterator>"
BUILTIN_TYPE = "<builtin-type>"
WITHOUT = "<without>"  # followed by a keyword

OURS = "tf1compat._neighbours."

NAMES: Dict[str, Entry] = {}
#: A module that was removed or hollowed out, and the module that now holds its names.
MODULES: Dict[str, Entry] = {}


def _add(table: Dict[str, Entry], module: str, row: Row, since: Tuple[int, ...] = (), python2: bool = False) -> None:
    for name, entry in row.items():
        path = join(module, name)
        if path in table:
            raise DefinedTwiceError(path, (__name__, table[path].status), (__name__, entry.status))
        table[path] = entry._replace(since=since, python2=python2) if since or python2 else entry


def _moved(module: str, source: str, names: str, since: Tuple[int, ...] = (), python2: bool = False) -> None:
    _add(NAMES, module, same_as(source, names), since, python2)


def _supplied(module: str, file: str, names: str, since: Tuple[int, ...] = (), python2: bool = False) -> None:
    _add(NAMES, module, supplied(OURS + file, names), since, python2)


def _adapted(module: str, names: str, adapter: str, since: Tuple[int, ...], when: str = "") -> None:
    """Functions that still exist. `adapter` wraps each."""
    file, _, function = adapter.partition(".")
    entry = Entry(SUPPLIED, OURS + file, function, repair="takes old calls", since=since, when=tuple(when.split()))
    _add(NAMES, module, dict.fromkeys(names.split(), entry))


def _gone(module: str, names: str, way_out: str, table: Dict[str, Entry] = NAMES) -> None:
    _add(table, module, unsupported(names, "was removed.", way_out))


def _merged(package: str, names: str, home: str = "", repair: str = "") -> None:
    _add(MODULES, package, dict.fromkeys(names.split(), Entry(SUPPLIED, alias=home or package, repair=repair)))


def _hollowed(package: str, names: str, home: str = "") -> None:
    _merged(package, names, home, repair="has the names that it lost")


def _rewritten(package: str, names: str, file: str) -> None:
    """Removed modules, for which one of ours stands."""
    _add(MODULES, package, dict.fromkeys(names.split(), Entry(SUPPLIED, OURS + file)))


# fmt: off

# NumPy
_moved("numpy", "builtins", "complex float int object str unicode=str")
_moved("numpy", "builtins", "bool long=int", since=(2,))
_moved("numpy", "numpy", """Inf=inf Infinity=inf PINF=inf infty=inf NAN=nan NaN=nan bool8=bool_ bytes0=bytes_
    string_=bytes_ str0=str_ unicode_=str_ object0=object_ void0=void int0=intp uint0=uintp float_=float64
    longfloat=longdouble cfloat=complex128 complex_=complex128 singlecomplex=complex64 clongfloat=clongdouble
    longcomplex=clongdouble alltrue=all sometrue=any product=prod cumproduct=cumprod round_=around mat=asmatrix
    row_stack=vstack typeDict=sctypeDict chararray=char.chararray compare_chararrays=char.compare_chararrays
    format_parser=rec.format_parser add_docstring=lib.add_docstring add_newdoc=lib.add_newdoc""")
_moved("numpy", "", "math sys warnings loads=pickle.loads safe_eval=ast.literal_eval")
_supplied("numpy", "numpy_names", """NINF NZERO PZERO AxisError ComplexWarning ModuleDeprecationWarning RankWarning
    TooHardError VisibleDeprecationWarning DataSource alen asfarray asscalar byte_bounds cast deprecate
    deprecate_with_doc disp fastCopyAndTranspose find_common_type in1d issctype issubclass_ issubsctype mafromtxt
    maximum_sctype msort nbytes ndfromtxt obj2sctype recfromcsv recfromtxt sctype2char sctypes source trapz
    tracemalloc_domain ALLOW_THREADS BUFSIZE CLIP WRAP RAISE MAXDIMS MAY_SHARE_BOUNDS MAY_SHARE_EXACT""")
_supplied("numpy", "numpy_finance", "fv ipmt irr mirr nper npv pmt ppmt pv rate")
_gone("numpy", """geterrobj seterrobj ERR_CALL ERR_DEFAULT ERR_IGNORE ERR_LOG ERR_PRINT ERR_RAISE ERR_WARN
    FLOATING_POINT_SUPPORT FPE_DIVIDEBYZERO FPE_INVALID FPE_OVERFLOW FPE_UNDERFLOW SHIFT_DIVIDEBYZERO SHIFT_INVALID
    SHIFT_OVERFLOW SHIFT_UNDERFLOW UFUNC_BUFSIZE_DEFAULT UFUNC_PYVALS_NAME""", "Use numpy.errstate.")
_gone("numpy", "MachAr", "Use numpy.finfo.")
_gone("numpy", "Tester", "Run the tests with pytest.")
_gone("numpy", "lookfor who add_newdoc_ufunc", "It only served the interactive help: delete the call.")
_gone("numpy", "set_string_function", "Use numpy.set_printoptions(formatter=...).")
_gone("numpy", "get_array_wrap set_numeric_ops", "Define __array_ufunc__ or __array_wrap__ on the class.")
_gone("numpy", "sctypeNA typeNA numarray oldnumeric", "Use numpy.dtype and numpy.sctypeDict.")
_gone("numpy", "int_asbuffer", "Use numpy.ctypeslib.as_array.")
_gone("numpy.testing", "raises run_module_suite", "Use pytest.")
_gone("numpy.polynomial.polyutils", "PolyBase PolyDomainError PolyError", "NumPy never used it: delete the name.")
_supplied("numpy.polynomial.polyutils", "numpy_names", "RankWarning")
_moved("numpy.ctypeslib", "numpy.ctypeslib", "ctypes_load_library=load_library")
_hollowed("numpy", "core lib lib.npyio lib.stride_tricks matlib matrixlib matrixlib.defmatrix")
_hollowed("numpy.core", "arrayprint fromnumeric multiarray numeric numerictypes umath", "numpy")
_merged("numpy.lib", """arraypad arraysetops financial function_base histograms index_tricks nanfunctions
    polynomial shape_base twodim_base type_check ufunclike utils""", "numpy")
_merged("numpy.lib", "arrayterator")
_merged("numpy.fft", "helper")
_merged("numpy.linalg", "linalg")
_merged("numpy.testing", "utils")
_merged("numpy", "dual", "numpy.linalg")
_moved("numpy.dual", "numpy", "i0 fft=fft.fft fft2=fft.fft2 fftn=fft.fftn ifft=fft.ifft ifft2=fft.ifft2")
_moved("numpy.dual", "numpy.fft", "ifftn")
_rewritten("numpy", "compat compat.py3k", "numpy_compat")
_gone("numpy", "distutils", "Build the extension with setuptools and numpy.get_include().", MODULES)
_gone("numpy.core", "umath_tests", "Use numpy.einsum or numpy.matmul.", MODULES)
_gone("numpy.core", "machar", "Use numpy.finfo.", MODULES)

_adapted("numpy", "array asarray asanyarray", "numpy_calls.array", (1, 19), f"{RAGGED} copy")
_adapted("numpy", "append array_split copy delete mean ndim ravel roll savez savez_compressed shape size split take",
         "numpy_calls.ragged", (1, 19), RAGGED)
_adapted("numpy", "prod", "numpy_calls.ragged", (1, 19), RAGGED)
_adapted("numpy.random", "choice permutation", "numpy_calls.ragged", (1, 19), RAGGED)
_adapted("numpy", "column_stack concatenate dstack hstack stack vstack", "numpy_calls.stack", (1, 19), ITERATOR)
_adapted("numpy", "sum", "numpy_calls.total", (1, 19), ITERATOR)
_adapted("numpy", "save", "numpy_calls.save", (1, 19), f"{RAGGED} fix_imports")
_adapted("numpy", "fromstring", "numpy_calls.fromstring", (1, 19), f"{WITHOUT}sep")
_adapted("numpy", "issubdtype", "numpy_calls.issubdtype", (1, 19), BUILTIN_TYPE)
_adapted("numpy", "histogram histogram2d histogramdd", "numpy_calls.histogram", (1, 24), "normed")
_adapted("numpy", "nanpercentile nanquantile percentile quantile", "numpy_calls.quantile", (1, 22), "interpolation")
_adapted("numpy", "unravel_index", "numpy_calls.unravel_index", (1, 21), "dims")
_adapted("numpy", "reshape", "numpy_calls.reshape", (1, 24), "a newshape")
_adapted("numpy", "corrcoef", "numpy_calls.corrcoef", (2,), "bias ddof")
_adapted("numpy", "cross", "numpy_calls.cross", (2,), ALWAYS)
_adapted("numpy", "bincount", "numpy_calls.bincount", (2,))
_adapted("numpy", "nonzero where", "numpy_calls.nonzero", (2,))
_adapted("numpy", "unique", "numpy_calls.unique", (2,), "return_inverse")
_adapted("numpy", "atleast_1d atleast_2d atleast_3d broadcast_arrays gradient meshgrid", "numpy_calls.listed", (2,))
_adapted("numpy.linalg", "eig eigvals", "numpy_calls.eig", (2,), ALWAYS)
_adapted("numpy.linalg", "lstsq", "numpy_calls.lstsq", (2,), f"{WITHOUT}rcond")
_adapted("numpy.linalg", "solve", "numpy_calls.solve", (2,))
_adapted("numpy.fft", "fft fft2 fftn ifft ifft2 ifftn irfft irfft2 irfftn rfft rfft2 rfftn",
         "numpy_calls.in_double_precision", (2,), ALWAYS)

# SciPy
_supplied("scipy.misc", "scipy_images", "bytescale fromimage imfilter imread imresize imrotate imsave imshow toimage")
_supplied("scipy.misc", "scipy_misc", "central_diff_weights derivative pade")
_moved("scipy.misc", "scipy.special", "comb factorial factorial2 factorialk logsumexp")
_moved("scipy.misc", "scipy.datasets", "ascent electrocardiogram face")
_moved("scipy.misc", "numpy", "info")
_supplied("scipy.misc", "numpy_names", "source")
_gone("scipy.misc", "doccer who", "It only served the documentation: delete the call.")
_rewritten("scipy", "misc misc.common", "scipy_misc")
_rewritten("scipy", "misc.pilutil ndimage.io", "scipy_images")
_supplied("scipy.ndimage", "scipy_images", "imread")
_moved("scipy", "numpy", "random rand=random.rand randn=random.randn ifft=fft.ifft show_numpy_config=show_config")
_moved("scipy", "numpy.emath", "arccos arcsin arctanh log log10 log2 logn power sqrt")
_hollowed("scipy.sparse", "base bsr compressed construct coo csc csr data dia dok extract lil")
_hollowed("scipy.sparse", "sputils", "scipy.sparse._sputils")
_hollowed("scipy.sparse.linalg", "dsolve eigen interface isolve matfuncs")
_merged("scipy.sparse.linalg", """arpack linsolve dsolve.linsolve eigen.arpack eigen.arpack.arpack eigen.lobpcg
    eigen.lobpcg.lobpcg isolve.iterative isolve.lgmres isolve.lsmr isolve.lsqr isolve.minres""")
_hollowed("scipy.ndimage", "filters fourier interpolation measurements morphology")
_hollowed("scipy.stats", "distributions kde morestats stats")
_hollowed("scipy.signal", """bsplines filter_design fir_filter_design ltisys signaltools spectral spline waveforms
    wavelets""")
_hollowed("scipy.special", "basic orthogonal")
_merged("scipy.special", "lambertw")
_hollowed("scipy.linalg", "basic decomp decomp_cholesky decomp_svd matfuncs misc special_matrices")
_hollowed("scipy.optimize", "lbfgsb minpack optimize")
_merged("scipy.optimize", "nnls")
_hollowed("scipy.interpolate", "fitpack fitpack2 interpolate ndgriddata")
_hollowed("scipy.spatial", "ckdtree kdtree qhull")
_hollowed("scipy.io", "idl mmio netcdf")
_hollowed("scipy.io.matlab", "mio mio5_params miobase")
_hollowed("scipy.optimize", "linesearch", "scipy.optimize._linesearch")
_moved("scipy.cluster.hierarchy", "scipy.spatial", "distance")
_moved("scipy.integrate", "scipy.integrate", "cumtrapz=cumulative_trapezoid trapz=trapezoid")
_supplied("scipy.integrate", "scipy_names", "simps", since=(1, 11))
_gone("scipy.integrate", "quad_explain quadrature romberg", "Use scipy.integrate.quad.")
_gone("scipy.interpolate", "spleval splmake spltopp", "Use scipy.interpolate.make_interp_spline.")
_supplied("scipy.interpolate", "scipy_names", "spline")
_supplied("scipy.interpolate", "scipy_names", "interp2d", since=(1, 14))
_moved("scipy.linalg", "numpy", "kron tri tril triu")
_supplied("scipy.linalg", "scipy_names", "pinv2")
_moved("scipy.signal", "scipy.signal.windows", """barthann bartlett blackman blackmanharris bohman boxcar chebwin cosine
    exponential flattop gaussian general_gaussian hamming hann hanning=hann kaiser nuttall parzen triang
    tukey""")
_moved("scipy.signal.windows", "scipy.signal.windows", "hanning=hann")
_supplied("scipy.signal", "scipy_names", "cwt ricker")
_gone("scipy.signal", "cascade daub morlet qmf", "Use the package PyWavelets.")
_gone("scipy.signal", "bspline cubic quadratic", "Use scipy.interpolate.BSpline.basis_element.")
_gone("scipy.signal", "impulse2 lsim2 step2", "Use the function of the same name without the 2.")
_gone("scipy.signal", "cmplx_sort", "Sort by numpy.argsort(abs(p)).")
_gone("scipy.signal", "slepian windows.slepian", "Use scipy.signal.windows.dpss.")
_moved("scipy.spatial.distance", "scipy.spatial.distance", "matching=hamming sokalmichener=rogerstanimoto")
_supplied("scipy.spatial.distance", "scipy_names", "kulsinski wminkowski")
_moved("scipy.special", "scipy.special", "btdtr=betainc btdtri=betaincinv")
_supplied("scipy.special", "scipy_names", "sph_harm")
_gone("scipy.special", "clpmn lpmn lpn", "Use scipy.special.assoc_legendre_p_all or legendre_p_all.")
_gone("scipy.special", "hyp1f2 hyp2f0 hyp3f0", "Use mpmath.hyper.")
_gone("scipy.special", "bessel_diff_formula", "Use scipy.special.jvp and its kin.")
_gone("scipy.special", "errprint", "Use scipy.special.errstate.")
_moved("scipy.stats", "scipy.stats", "frechet_l=weibull_max frechet_r=weibull_min gilbrat=gibrat trapz=trapezoid")
_supplied("scipy.stats", "scipy_names", "binom_test find_repeats itemfreq")
_adapted("scipy.stats", "mode", "scipy_calls.mode", (1, 9), f"{WITHOUT}keepdims")
_adapted("scipy.linalg", "eigh eigvalsh", "scipy_calls.eigh", (1, 5), "eigvals turbo")
_adapted("scipy.linalg", "solve", "scipy_calls.solve", (1, 9), "debug sym_pos")
_adapted("scipy.linalg", "pinv pinvh", "scipy_calls.pinv", (1, 7), "cond rcond")
_adapted("scipy.linalg", "sqrtm", "scipy_calls.sqrtm", (1, 16), "disp")
_adapted("scipy.optimize", "fmin_l_bfgs_b", "scipy_calls.fmin_l_bfgs_b", (1, 15), "disp iprint")
_adapted("scipy.signal", "firls firwin firwin2", "scipy_calls.nyquist", (1, 10), "nyq")
_adapted("scipy.sparse.linalg", "bicg bicgstab cg cgs gcrotmk gmres lgmres minres qmr",
         "scipy_calls.iterative_solver", (1, 12), "restrt tol")

#: Every other name at the top of SciPy was NumPy's.
SCIPY_OWN = frozenset("""LowLevelCallable cluster constants datasets differentiate fft fftpack integrate interpolate io
    linalg misc ndimage odr optimize show_config signal sparse spatial special stats test version""".split())

# The standard library of Python 3
_moved("collections", "collections.abc", """AsyncGenerator AsyncIterable AsyncIterator Awaitable ByteString Callable
    Collection Container Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView
    MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView""")
_moved("base64", "base64", "decodestring=decodebytes encodestring=encodebytes")
_moved("configparser", "configparser", "SafeConfigParser=ConfigParser")
_moved("locale", "locale", "format=format_string")
_moved("tarfile", "stat", "filemode")
_moved("wave", "wave", "openfp=open")
_supplied("fractions", "stdlib", "gcd")
_supplied("time", "stdlib", "clock")
_supplied("inspect", "stdlib", "ArgSpec getargspec")
_supplied("importlib", "stdlib", "find_loader")
_supplied("unittest", "stdlib", "findTestCases getTestCaseNames makeSuite")
_gone("inspect", "formatargspec", "Use str(inspect.signature(function)).")
_gone("platform", "dist linux_distribution", "Use the package distro.")
_gone("platform", "popen", "Use os.popen.")
_gone("plistlib", "readPlist readPlistFromBytes writePlist writePlistToBytes", "Use plistlib.load and plistlib.dump.")
_gone("asyncio", "coroutine", "Write `async def`.")
_gone("ssl", "match_hostname wrap_socket", "Use ssl.SSLContext.wrap_socket.")
_adapted("importlib", "reload", "stdlib.reloading", (3,))
_adapted("json", "load loads", "stdlib.without_encoding", (3, 9), "encoding")
_adapted("random", "randint randrange", "stdlib.whole_floats", (3, 10))
_adapted("random", "sample", "stdlib.sample", (3, 9), ITERATOR)
_adapted("random", "seed", "stdlib.seed", (3, 9))
_adapted("random", "shuffle", "stdlib.shuffle", (3, 9), "random")
_rewritten("", "imp", "old_imp")
_supplied("imp", "stdlib", "reload")
_rewritten("", "distutils", "old_distutils")
_rewritten("distutils", "dir_util errors file_util spawn util version", "old_distutils")
_gone("distutils", "ccompiler cmd command core dist extension log sysconfig", "Run `pip install setuptools`.", MODULES)
_merged("", "pipes", "shlex")
_merged("", "dummy_threading", "threading")
_merged("", "xml.etree.cElementTree", "xml.etree.ElementTree")
_rewritten("", "cgi", "old_cgi")
_supplied("cgi", "old_cgi", "escape")
for _module in "aifc asynchat asyncore cgitb chunk crypt imghdr mailcap nntplib smtpd sndhdr sunau telnetlib".split():
    _gone("", _module, f"Run `pip install standard-{_module}`.", MODULES)
_gone("", "uu", "Use binascii.a2b_uu and b2a_uu.", MODULES)
_gone("", "xdrlib", "Run `pip install standard-xdrlib`.", MODULES)
_gone("", "audioop", "Run `pip install audioop-lts`.", MODULES)
_gone("", "lib2to3", "Use the package fissix.", MODULES)

# TensorBoard 2 keeps the summaries for graphs in a submodule.
_moved("tensorboard.summary", "tensorboard.summary.v1", """audio audio_pb custom_scalar custom_scalar_pb histogram
    histogram_pb image image_pb pr_curve pr_curve_pb pr_curve_raw_data_op pr_curve_raw_data_pb pr_curve_streaming_op
    scalar scalar_pb text text_pb""", since=(2,))

# Python 2
_add(MODULES, "", same_as("", """__builtin__=builtins _winreg=winreg
    BaseHTTPServer=http.server CGIHTTPServer=http.server
    ConfigParser=configparser Cookie=http.cookies HTMLParser=html.parser Queue=queue SimpleHTTPServer=http.server
    SimpleXMLRPCServer=xmlrpc.server SocketServer=socketserver Tkinter=tkinter UserDict=collections
    UserList=collections UserString=collections cPickle=pickle commands=subprocess cookielib=http.cookiejar
    copy_reg=copyreg cStringIO=io StringIO=io dummy_thread=_thread exceptions=builtins htmlentitydefs=html.entities
    httplib=http.client repr=reprlib robotparser=urllib.robotparser sets=builtins thread=_thread
    tkFileDialog=tkinter.filedialog tkFont=tkinter.font tkMessageBox=tkinter.messagebox ttk=tkinter.ttk
    tkSimpleDialog=tkinter.simpledialog urllib2=urllib.request urlparse=urllib.parse
    xmlrpclib=xmlrpc.client"""), python2=True)
_moved("__builtin__", "builtins", """StandardError=Exception file=open long=int raw_input=input unichr=chr unicode=str
    xrange=range""", python2=True)
_moved("__builtin__", "", "intern=sys.intern reduce=functools.reduce", python2=True)
_supplied("__builtin__", "stdlib", "reload", python2=True)
_supplied("__builtin__", "python2_names", "apply basestring cmp execfile", python2=True)
_supplied("cPickle", "python2_names", "dump load loads", since=(3,), python2=True)
_supplied("StringIO", "python2_names", "StringIO", since=(3,), python2=True)
_supplied("cStringIO", "python2_names", "StringIO", since=(3,), python2=True)
_moved("ConfigParser", "configparser", "SafeConfigParser=ConfigParser", python2=True)
_moved("UserDict", "collections", "IterableUserDict=UserDict DictMixin=abc.MutableMapping", python2=True)
_moved("sets", "builtins", "ImmutableSet=frozenset Set=set", python2=True)
_moved("itertools", "builtins", "ifilter=filter imap=map izip=zip", python2=True)
_moved("itertools", "itertools", "ifilterfalse=filterfalse izip_longest=zip_longest", python2=True)
_moved("string", "string", "letters=ascii_letters lowercase=ascii_lowercase uppercase=ascii_uppercase", python2=True)
_moved("string", "builtins", """atof=float atoi=int atol=int maketrans=str.maketrans find=str.find lower=str.lower
    lstrip=str.lstrip replace=str.replace rstrip=str.rstrip split=str.split strip=str.strip upper=str.upper""",
    python2=True)
_supplied("string", "python2_names", "join", python2=True)
_moved("urllib", "urllib.parse", "quote quote_plus unquote unquote_plus urlencode", python2=True)
_moved("urllib", "urllib.request", "getproxies pathname2url url2pathname urlcleanup urlopen urlretrieve", python2=True)
_moved("urllib", "urllib.error", "ContentTooShortError", python2=True)
_moved("urllib2", "urllib", "HTTPError=error.HTTPError URLError=error.URLError", python2=True)
_moved("urllib2", "urllib.parse", "quote unquote", python2=True)
_moved("sys", "sys", "maxint=maxsize", python2=True)
_supplied("sys", "python2_names", "exc_clear setdefaultencoding", python2=True)
_moved("os", "os", "getcwdu=getcwd", python2=True)

#: All that these hollowed modules have left.
_KEPT = {
    "numpy.lib": """Arrayterator NumpyVersion add_docstring add_newdoc array_utils format introspect mixins recfunctions
        scimath user_array""",
    "numpy.lib.npyio": "DataSource NpzFile",
    "numpy.lib.stride_tricks": "as_strided sliding_window_view",
}

#: Code tells Python 2 by these modules' names, so they get no overlay: their rows are repaired in the syntax tree.
NEVER_OVERLAID = frozenset(["os", "sys"])

#: What `from module import *` did not bring, and so must not hide a builtin or an earlier import.
NOT_STARRED = {
    "numpy": "abs bool complex float int long max min object pow round str sys unicode warnings",
    "string": "find join lower lstrip replace rstrip split strip upper",
}

#: Removed attributes of objects: whose they were, and what to write instead.
METHODS = {
    "tostring": ("ndarray", ".tobytes()"),
    "fromstring": ("array.array", ".frombytes()"),
    "itemset": ("ndarray", "a[index] = value"),
    "newbyteorder": ("ndarray", "a.view(a.dtype.newbyteorder())"),
    "ptp": ("ndarray", "numpy.ptp(a)"),
    "A": ("spmatrix", ".toarray()"),
    "H": ("spmatrix", ".conj().T"),
    "isAlive": ("Thread", ".is_alive()"),
    "getchildren": ("Element", "list(element)"),
    "getiterator": ("Element", ".iter()"),
    "readfp": ("ConfigParser", ".read_file()"),
    "assertEquals": ("TestCase", ".assertEqual()"),
    "assertNotEquals": ("TestCase", ".assertNotEqual()"),
    "assertAlmostEquals": ("TestCase", ".assertAlmostEqual()"),
    "assertRaisesRegexp": ("TestCase", ".assertRaisesRegex()"),
    "assertRegexpMatches": ("TestCase", ".assertRegex()"),
    "assert_": ("TestCase", ".assertTrue()"),
}
#: Modes of `open` that Python 3.11 dropped.
UNIVERSAL_MODES = {"U": "r", "rU": "r", "Ur": "r", "rbU": "rb", "rUb": "rb", "rtU": "rt"}
#: Methods that only `--python2` brings back.
PYTHON2_METHODS = frozenset("has_key iteritems iterkeys itervalues viewitems viewkeys viewvalues xreadlines".split())
#: What else code that is translated from Python 2 gets as it was there: builtins, attributes, and special methods.
PYTHON2_BUILTINS = frozenset("filter input map print range round sorted zip".split())
PYTHON2_ATTRIBUTES = PYTHON2_METHODS | frozenset("""choice decode div divide dump func_code func_defaults func_doc
    func_globals func_name im_func im_self items keys load loads message next randint randrange sample shuffle sort
    values""".split())
PYTHON2_PROTOCOLS = frozenset("__cmp__ __eq__ __nonzero__ __unicode__ next".split())

# fmt: on


def home_of(module: str, name: str) -> str:
    """The module that now has what `module` lacks, if any."""
    if module == "scipy":
        return "" if name in SCIPY_OWN or name.startswith("_") else "numpy"
    return MODULES[module].target if module in MODULES else ""


def _in_module(module: str, name: str) -> Tuple[str, Optional[Entry]]:
    row, path = MODULES[module], f"{module}.{name}"
    if not name or not row.alias:
        return module, None if row.repair else row
    at_home = NAMES.get(f"{row.target}.{name}")
    if at_home is not None and not at_home.repair:
        return path, at_home
    if row.repair and (module not in _KEPT or name in _KEPT[module].split()):
        return path, None
    return path, row._replace(repair="", alias=f"{row.target}.{name}")


def lookup(path: str) -> Tuple[str, Optional[Entry]]:
    """The leading part of `path` that was removed or changed, and its fate. No fate: the path needs nothing."""
    parts = path.split(".")
    for length in range(len(parts), 0, -1):
        prefix = ".".join(parts[:length])
        if prefix in NAMES:
            return prefix, NAMES[prefix]
        if prefix in MODULES:
            return _in_module(prefix, "".join(parts[length : length + 1]))
    if parts[0] == "scipy" and len(parts) > 1 and home_of("scipy", parts[1]):
        in_numpy = f"numpy.{parts[1]}"
        row = NAMES.get(in_numpy)
        return f"scipy.{parts[1]}", row if row and not row.repair else Entry(SUPPLIED, alias=in_numpy)
    return path, None
