"""Which package on the index provides an import, and what `setup` must know of some. Names are normalized."""

from typing import Dict

# fmt: off

_NAMESAKES = """albumentations annoy astor attrdict audioread autograd bcolz bidict biosppy blosc bokeh boto boto3
    bottle bottleneck cachetools chainer chardet click cloudpickle cma colorama coloredlogs colorlog configargparse
    configobj contextlib2 cvxopt cvxpy cycler dask decorator deepdish dill dlib docopt dominate
    dotmap easydict editdistance einops emoji fastdtw fasttext filelock filterpy fire flask ftfy funcsigs future
    gdown gensim gevent glob2 graphviz gym h5py hickle html5lib humanize hyperopt ijson imageio imageio-ffmpeg
    imgaug imutils
    inflect ipdb ipywidgets jamo jieba jinja2 joblib jsonlines jsonpickle jsonschema keras langdetect librosa lightgbm
    llvmlite lmdb lxml matplotlib medpy mlxtend mock moviepy mpi4py mpmath msgpack munch munkres music21 natsort
    networkx nibabel nltk nose numba numexpr numpy openpyxl packaging pandas parameterized pathlib2 pathos
    patsy pickleshare plotly plyfile portpicker prettytable psutil pybullet pycocotools pydicom pydot pydotplus pydub
    pyemd pygame pyglet pygments pymongo pymunk pynvml pyparsing pyquaternion pytest pytz pyworld rawpy redis regex
    requests resampy sacred sacrebleu scipy seaborn sentencepiece setproctitle setuptools shapely
    simplejson six sounddevice soundfile spacy sqlalchemy statsmodels sympy tables tabulate tensorboard tensorflow
    termcolor tifffile toml toolz toposort torch torchvision tornado tqdm transforms3d trimesh typing-extensions ujson
    unidecode urllib3 visdom wget wrapt xarray xgboost xlrd xlwt xmltodict zarr"""

#: By the name that is imported, which is dotted where several packages share the first part.
PROVIDERS: Dict[str, str] = {
    **{name.replace("-", "_"): name for name in _NAMESAKES.split()},
    "absl": "absl-py", "atari_py": "atari-py", "attr": "attrs", "Bio": "biopython", "Box2D": "box2d",
    "bs4": "beautifulsoup4", "cv2": "opencv-python", "Cython": "cython", "dateutil": "python-dateutil",
    "flask_cors": "flask-cors", "gflags": "python-gflags", "gin": "gin-config",
    "git": "gitpython", "google.protobuf": "protobuf", "GPUtil": "gputil", "grpc": "grpcio", "igraph": "python-igraph",
    "imblearn": "imbalanced-learn", "IPython": "ipython", "keras_applications": "keras-applications",
    "keras_preprocessing": "keras-preprocessing", "Levenshtein": "python-levenshtein", "mpl_toolkits": "matplotlib",
    "msgpack_numpy": "msgpack-numpy", "netCDF4": "netcdf4", "OpenGL": "pyopengl", "past": "future", "PIL": "pillow",
    "pkg_resources": "setuptools", "pretty_midi": "pretty-midi", "progress": "progress", "progressbar": "progressbar2",
    "pyDOE": "pydoe", "pylab": "matplotlib", "python_speech_features": "python-speech-features", "pywt": "pywavelets",
    "pyximport": "cython", "ruamel.yaml": "ruamel-yaml", "SimpleITK": "simpleitk", "skimage": "scikit-image",
    "sklearn": "scikit-learn", "skopt": "scikit-optimize", "skvideo": "scikit-video", "tensorboardX": "tensorboardx",
    "tensorflow_estimator": "tensorflow-estimator", "tf_slim": "tf-slim", "umap": "umap-learn",
    "yaml": "pyyaml", "zmq": "pyzmq",
    "cleverhans": "cleverhans", "gpflow": "gpflow", "graph_nets": "graph-nets",
    "sonnet": "dm-sonnet", "stable_baselines": "stable-baselines", "tensorflow_gan": "tensorflow-gan",
    "tensorflow_hub": "tensorflow-hub", "tensorflow_probability": "tensorflow-probability",
    "tensorlayer": "tensorlayer", "tensorpack": "tensorpack", "tflearn": "tflearn", "trfl": "trfl",
    "dopamine": "dopamine-rl", "kfac": "kfac", "mesh_tensorflow": "mesh-tensorflow",
    "tensorflow_ranking": "tensorflow-ranking", "tensorforce": "tensorforce", "tensorrec": "tensorrec",
    "texar": "texar", "tf_agents": "tf-agents",
    **{f"bert.{part}": "bert-tensorflow" for part in ("modeling", "optimization", "run_classifier", "tokenization")},
    **{f"rl.{part}": "keras-rl" for part in ("agents", "callbacks", "core", "memory", "policy")},
}

#: Libraries that are TensorFlow 1 code themselves, with their last release for it.
TF1_LIBRARIES = {
    "bert-tensorflow": "1.0.1", "cleverhans": "3.0.1", "dm-sonnet": "1.36", "dopamine-rl": "2.0.5", "gpflow": "1.5.1",
    "graph-nets": "1.0.5", "keras-rl": "0.4.2", "kfac": "0.2.0", "mesh-tensorflow": "0.1.4",
    "stable-baselines": "2.10.2", "tensorflow-gan": "1.0.0.dev0", "tensorflow-hub": "0.7.0",
    "tensorflow-probability": "0.8.0", "tensorflow-ranking": "0.1.6", "tensorforce": "0.5.2", "tensorlayer": "1.11.1",
    "tensorpack": "0.9.8", "tensorrec": "0.26.2", "texar": "0.2.4", "tf-agents": "0.3.0", "tflearn": "0.3.2",
    "trfl": "1.1.0",
}
#: What such a library imports and does not ask for.
UNDECLARED = {
    "bert-tensorflow": "tensorflow-hub", "cleverhans": "joblib", "dopamine-rl": "atari-py",
    "tensorflow-gan": "tensorflow-probability", "texar": "tensorflow-probability", "tf-agents": "tensorboard",
    "tflearn": "scipy", "trfl": "tensorflow-probability",
}

#: Names of conda's, and names that the index has retired.
RENAMED = {
    "msgpack-python": "msgpack", "opencv": "opencv-python", "pil": "pillow", "py-opencv": "opencv-python",
    "pytables": "tables", "python-graphviz": "graphviz", "pytorch": "torch", "skimage": "scikit-image",
    "sklearn": "scikit-learn", "yaml": "pyyaml", "matplotlib-base": "matplotlib", "pysoundfile": "soundfile",
}

TENSORFLOW_BUILDS = frozenset("""intel-tensorflow nvidia-tensorflow tensorflow tensorflow-base tensorflow-cpu
    tensorflow-gpu tensorflow-macos tensorflow-mkl tensorflow-rocm tf-nightly tf-nightly-gpu""".split())
#: These must be of the release that TensorFlow or tf1compat asks for.
COME_WITH_TENSORFLOW = frozenset("""absl-py astunparse flatbuffers gast google-auth google-auth-oauthlib google-pasta
    grpcio markdown ml-dtypes opt-einsum packaging pip setuptools six tensorboard tensorboard-data-server
    tensorflow-estimator termcolor tf-slim typing-extensions werkzeug wheel wrapt""".split())
#: Backports that would now hide the standard library, parts of old TensorFlows, and mistakes of `pip freeze`.
OBSOLETE = frozenset("""argparse asyncio backports-functools-lru-cache backports-shutil-get-terminal-size
    backports-weakref configparser dataclasses distribute enum enum34 functools32 futures importlib ipaddress logging
    mkl-fft mkl-random mkl-service pathlib pkg-resources scandir singledispatch subprocess32 tb-nightly
    tensorflow-gpu-estimator tensorflow-tensorboard tf-estimator-nightly typing uuid wincertstore
    wsgiref""".split())

#: Old releases of these take many minutes to compile, and then fail.
NEVER_BUILT = frozenset("""grpcio h5py llvmlite matplotlib numba numpy opencv-python pandas pillow protobuf scikit-image
    scikit-learn scipy spacy statsmodels tables""".split())
#: These come as source only.
SLOW_TO_BUILD = frozenset("bcolz dlib mujoco-py".split())

#: The first release that works from Python 3.8 on, where earlier ones fail only once they are used.
FLOORS = {
    "cloudpickle": "1.2.2", "dill": "0.3.1.1", "ipython": "7.16.1", "joblib": "0.14.1", "pytest": "4.6.11",
    "tqdm": "4.15.0",
}

# fmt: on


def provider(module: str) -> str:
    """The package that provides a dotted module; "" if the table has none."""
    parts = module.split(".")
    return PROVIDERS.get(parts[0]) or PROVIDERS.get(".".join(parts[:2]), "")
