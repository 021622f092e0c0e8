"""What NumPy has lost since 1.18."""

from tf1compat._catalog.python_names.tables import (
    ALWAYS,
    BUILTIN_TYPE,
    ITERATOR,
    MODULES,
    RAGGED,
    WITHOUT,
    adapted,
    gone,
    hollowed,
    merged,
    moved,
    ours,
    rewritten,
)

# fmt: off
moved("numpy", "builtins", "complex float int object str unicode=str")
moved("numpy", "builtins", "bool long=int", since=(2,))
moved("numpy", "numpy", """Inf=inf Infinity=inf PINF=inf infty=inf NAN=nan NaN=nan bool8=bool_ bytes0=bytes_
    string_=bytes_ str0=str_ unicode_=str_ object0=object_ void0=void int0=intp uint0=uintp float_=float64
    longfloat=longdouble cfloat=complex128 complex_=complex128 singlecomplex=complex64 clongfloat=clongdouble
    longcomplex=clongdouble alltrue=all sometrue=any product=prod cumproduct=cumprod round_=around mat=asmatrix
    row_stack=vstack typeDict=sctypeDict chararray=char.chararray compare_chararrays=char.compare_chararrays
    format_parser=rec.format_parser add_docstring=lib.add_docstring add_newdoc=lib.add_newdoc""")
moved("numpy", "", "math sys warnings loads=pickle.loads safe_eval=ast.literal_eval")
ours("numpy", "numpy_names", """NINF NZERO PZERO AxisError ComplexWarning ModuleDeprecationWarning RankWarning
    TooHardError VisibleDeprecationWarning DataSource alen asfarray asscalar byte_bounds cast deprecate
    deprecate_with_doc disp fastCopyAndTranspose find_common_type in1d issctype issubclass_ issubsctype mafromtxt
    maximum_sctype msort nbytes ndfromtxt obj2sctype recfromcsv recfromtxt sctype2char sctypes source trapz
    tracemalloc_domain ALLOW_THREADS BUFSIZE CLIP WRAP RAISE MAXDIMS MAY_SHARE_BOUNDS MAY_SHARE_EXACT""")
ours("numpy", "numpy_finance", "fv ipmt irr mirr nper npv pmt ppmt pv rate")
gone("numpy", """geterrobj seterrobj ERR_CALL ERR_DEFAULT ERR_IGNORE ERR_LOG ERR_PRINT ERR_RAISE ERR_WARN
    FLOATING_POINT_SUPPORT FPE_DIVIDEBYZERO FPE_INVALID FPE_OVERFLOW FPE_UNDERFLOW SHIFT_DIVIDEBYZERO SHIFT_INVALID
    SHIFT_OVERFLOW SHIFT_UNDERFLOW UFUNC_BUFSIZE_DEFAULT UFUNC_PYVALS_NAME""", "Use numpy.errstate.")
gone("numpy", "MachAr", "Use numpy.finfo.")
gone("numpy", "Tester", "Run the tests with pytest.")
gone("numpy", "lookfor who add_newdoc_ufunc", "It only served the interactive help: delete the call.")
gone("numpy", "set_string_function", "Use numpy.set_printoptions(formatter=...).")
gone("numpy", "get_array_wrap set_numeric_ops", "Define __array_ufunc__ or __array_wrap__ on the class.")
gone("numpy", "sctypeNA typeNA numarray oldnumeric", "Use numpy.dtype and numpy.sctypeDict.")
gone("numpy", "int_asbuffer", "Use numpy.ctypeslib.as_array.")
gone("numpy.testing", "raises run_module_suite", "Use pytest.")
gone("numpy.polynomial.polyutils", "PolyBase PolyDomainError PolyError", "NumPy never used it: delete the name.")
ours("numpy.polynomial.polyutils", "numpy_names", "RankWarning")
moved("numpy.ctypeslib", "numpy.ctypeslib", "ctypes_load_library=load_library")
hollowed("numpy", "core lib lib.npyio lib.stride_tricks matlib matrixlib matrixlib.defmatrix")
hollowed("numpy.core", "arrayprint fromnumeric multiarray numeric numerictypes umath", "numpy")
merged("numpy.lib", """arraypad arraysetops financial function_base histograms index_tricks nanfunctions
    polynomial shape_base twodim_base type_check ufunclike utils""", "numpy")
merged("numpy.lib", "arrayterator")
merged("numpy.fft", "helper")
merged("numpy.linalg", "linalg")
merged("numpy.testing", "utils")
merged("numpy", "dual", "numpy.linalg")
moved("numpy.dual", "numpy", "i0 fft=fft.fft fft2=fft.fft2 fftn=fft.fftn ifft=fft.ifft ifft2=fft.ifft2")
moved("numpy.dual", "numpy.fft", "ifftn")
rewritten("numpy", "compat compat.py3k", "numpy_compat")
gone("numpy", "distutils", "Build the extension with setuptools and numpy.get_include().", MODULES)
gone("numpy.core", "umath_tests", "Use numpy.einsum or numpy.matmul.", MODULES)
gone("numpy.core", "machar", "Use numpy.finfo.", MODULES)

adapted("numpy", "array asarray asanyarray", "numpy_calls.array", (1, 19), f"{RAGGED} copy")
adapted("numpy", "append array_split copy delete mean ndim ravel roll savez savez_compressed shape size split take",
         "numpy_calls.ragged", (1, 19), RAGGED)
adapted("numpy", "prod", "numpy_calls.ragged", (1, 19), RAGGED)
adapted("numpy.random", "choice permutation", "numpy_calls.ragged", (1, 19), RAGGED)
adapted("numpy", "column_stack concatenate dstack hstack stack vstack", "numpy_calls.stack", (1, 19), ITERATOR)
adapted("numpy", "sum", "numpy_calls.total", (1, 19), ITERATOR)
adapted("numpy", "save", "numpy_calls.save", (1, 19), f"{RAGGED} fix_imports")
adapted("numpy", "fromstring", "numpy_calls.fromstring", (1, 19), f"{WITHOUT}sep")
adapted("numpy", "issubdtype", "numpy_calls.issubdtype", (1, 19), BUILTIN_TYPE)
adapted("numpy", "histogram histogram2d histogramdd", "numpy_calls.histogram", (1, 24), "normed")
adapted("numpy", "nanpercentile nanquantile percentile quantile", "numpy_calls.quantile", (1, 22), "interpolation")
adapted("numpy", "unravel_index", "numpy_calls.unravel_index", (1, 21), "dims")
adapted("numpy", "reshape", "numpy_calls.reshape", (1, 24), "a newshape")
adapted("numpy", "corrcoef", "numpy_calls.corrcoef", (2,), "bias ddof")
adapted("numpy", "cross", "numpy_calls.cross", (2,), ALWAYS)
adapted("numpy", "bincount", "numpy_calls.bincount", (2,))
adapted("numpy", "nonzero where", "numpy_calls.nonzero", (2,))
adapted("numpy", "unique", "numpy_calls.unique", (2,), "return_inverse")
adapted("numpy", "atleast_1d atleast_2d atleast_3d broadcast_arrays gradient meshgrid", "numpy_calls.listed", (2,))
adapted("numpy.linalg", "eig eigvals", "numpy_calls.eig", (2,), ALWAYS)
adapted("numpy.linalg", "lstsq", "numpy_calls.lstsq", (2,), f"{WITHOUT}rcond")
adapted("numpy.linalg", "solve", "numpy_calls.solve", (2,))
adapted("numpy.fft", "fft fft2 fftn ifft ifft2 ifftn irfft irfft2 irfftn rfft rfft2 rfftn",
         "numpy_calls.in_double_precision", (2,), ALWAYS)
adapted("numpy", "linspace", "numpy_calls.linspace", (1, 16))
adapted("numpy", "load", "numpy_files.load", (1, 16))
adapted("numpy", "loadtxt", "numpy_files.loadtxt", (1, 23), "converters delimiter dtype")
adapted("numpy", "genfromtxt", "numpy_files.genfromtxt", (2,), "converters dtype")
# fmt: on
