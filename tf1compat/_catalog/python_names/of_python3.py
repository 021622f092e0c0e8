"""What the standard library has lost since Python 3.7."""

from tf1compat._catalog.python_names.tables import ITERATOR, MODULES, adapted, gone, merged, moved, ours, rewritten

# fmt: off
moved("collections", "collections.abc", """AsyncGenerator AsyncIterable AsyncIterator Awaitable ByteString Callable
    Collection Container Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView
    MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView""")
moved("base64", "base64", "decodestring=decodebytes encodestring=encodebytes")
moved("configparser", "configparser", "SafeConfigParser=ConfigParser")
moved("locale", "locale", "format=format_string")
moved("tarfile", "stat", "filemode")
moved("wave", "wave", "openfp=open")
ours("fractions", "stdlib", "gcd")
ours("time", "stdlib", "clock")
ours("inspect", "stdlib", "ArgSpec getargspec")
ours("importlib", "stdlib", "find_loader")
ours("unittest", "stdlib", "findTestCases getTestCaseNames makeSuite")
gone("inspect", "formatargspec", "Use str(inspect.signature(function)).")
gone("platform", "dist linux_distribution", "Use the package distro.")
gone("platform", "popen", "Use os.popen.")
gone("plistlib", "readPlist readPlistFromBytes writePlist writePlistToBytes", "Use plistlib.load and plistlib.dump.")
gone("asyncio", "coroutine", "Write `async def`.")
gone("ssl", "match_hostname wrap_socket", "Use ssl.SSLContext.wrap_socket.")
adapted("importlib", "reload", "stdlib.reloading", (3,))
adapted("json", "load loads", "stdlib.without_encoding", (3, 9), "encoding")
adapted("random", "randint randrange", "stdlib.whole_floats", (3, 10))
adapted("random", "sample", "stdlib.sample", (3, 9), ITERATOR)
adapted("random", "seed", "stdlib.seed", (3, 9))
adapted("random", "shuffle", "stdlib.shuffle", (3, 9), "random")
rewritten("", "imp", "old_imp")
ours("imp", "stdlib", "reload")
rewritten("", "distutils", "old_distutils")
rewritten("distutils", "dir_util errors file_util spawn util version", "old_distutils")
gone("distutils", "ccompiler cmd command core dist extension log sysconfig", "Run `pip install setuptools`.", MODULES)
merged("", "pipes", "shlex")
merged("", "dummy_threading", "threading")
merged("", "xml.etree.cElementTree", "xml.etree.ElementTree")
rewritten("", "cgi", "old_cgi")
ours("cgi", "old_cgi", "escape")
for _module in "aifc asynchat asyncore cgitb chunk crypt imghdr mailcap nntplib smtpd sndhdr sunau telnetlib".split():
    gone("", _module, f"Run `pip install standard-{_module}`.", MODULES)
gone("", "uu", "Use binascii.a2b_uu and b2a_uu.", MODULES)
gone("", "xdrlib", "Run `pip install standard-xdrlib`.", MODULES)
gone("", "audioop", "Run `pip install audioop-lts`.", MODULES)
gone("", "lib2to3", "Use the package fissix.", MODULES)
# fmt: on
