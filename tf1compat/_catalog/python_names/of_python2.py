"""What only Python 2.7 had."""

from tf1compat._catalog.python_names.tables import MODULES, add, moved, ours
from tf1compat._catalog.rows import same_as

# fmt: off
add(MODULES, "", same_as("", """__builtin__=builtins _winreg=winreg
    BaseHTTPServer=http.server CGIHTTPServer=http.server
    ConfigParser=configparser Cookie=http.cookies HTMLParser=html.parser Queue=queue SimpleHTTPServer=http.server
    SimpleXMLRPCServer=xmlrpc.server SocketServer=socketserver Tkinter=tkinter UserDict=collections
    UserList=collections UserString=collections cPickle=pickle commands=subprocess cookielib=http.cookiejar
    copy_reg=copyreg cStringIO=io StringIO=io dummy_thread=_thread exceptions=builtins htmlentitydefs=html.entities
    httplib=http.client repr=reprlib robotparser=urllib.robotparser sets=builtins thread=_thread
    tkFileDialog=tkinter.filedialog tkFont=tkinter.font tkMessageBox=tkinter.messagebox ttk=tkinter.ttk
    tkSimpleDialog=tkinter.simpledialog urllib2=urllib.request urlparse=urllib.parse
    xmlrpclib=xmlrpc.client"""), python2=True)
moved("__builtin__", "builtins", """StandardError=Exception file=open long=int raw_input=input unichr=chr unicode=str
    xrange=range""", python2=True)
moved("__builtin__", "", "intern=sys.intern reduce=functools.reduce", python2=True)
ours("__builtin__", "stdlib", "reload", python2=True)
ours("__builtin__", "python2_names", "apply basestring cmp execfile", python2=True)
ours("cPickle", "python2_names", "dump load loads", since=(3,), python2=True)
ours("StringIO", "python2_names", "StringIO", since=(3,), python2=True)
ours("cStringIO", "python2_names", "StringIO", since=(3,), python2=True)
moved("ConfigParser", "configparser", "SafeConfigParser=ConfigParser", python2=True)
moved("UserDict", "collections", "IterableUserDict=UserDict DictMixin=abc.MutableMapping", python2=True)
moved("sets", "builtins", "ImmutableSet=frozenset Set=set", python2=True)
moved("itertools", "builtins", "ifilter=filter imap=map izip=zip", python2=True)
moved("itertools", "itertools", "ifilterfalse=filterfalse izip_longest=zip_longest", python2=True)
moved("string", "string", "letters=ascii_letters lowercase=ascii_lowercase uppercase=ascii_uppercase", python2=True)
moved("string", "builtins", """atof=float atoi=int atol=int maketrans=str.maketrans find=str.find lower=str.lower
    lstrip=str.lstrip replace=str.replace rstrip=str.rstrip split=str.split strip=str.strip upper=str.upper""",
    python2=True)
ours("string", "python2_names", "join", python2=True)
ours("string", "runtime", "translate", python2=True)
moved("urllib", "urllib.parse", "quote quote_plus unquote unquote_plus urlencode", python2=True)
moved("urllib", "urllib.request", "getproxies pathname2url url2pathname urlcleanup urlopen urlretrieve", python2=True)
moved("urllib", "urllib.error", "ContentTooShortError", python2=True)
moved("urllib2", "urllib", "HTTPError=error.HTTPError URLError=error.URLError", python2=True)
moved("urllib2", "urllib.parse", "quote unquote", python2=True)
moved("sys", "sys", "maxint=maxsize", python2=True)
ours("sys", "python2_names", "exc_clear setdefaultencoding", python2=True)
moved("os", "os", "getcwdu=getcwd", python2=True)
# fmt: on
