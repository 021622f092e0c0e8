"""Modules that came with some Python on some system, though this one may lack them and no row restores them."""

NAMES = frozenset(
    """__future__ __main__ _winapi anydbm audiodev binhex bsddb compiler curses dbhash dircache dl dumbdbm fcntl
    formatter fpformat future_builtins gdbm graphlib grp hotshot htmllib ihooks imageop imputil macpath markupbase md5
    mhlib mimetools mimify msilib msvcrt multifile mutex new nis nt ossaudiodev parser popen2 posix posixfile pwd
    readline resource rexec rfc822 sgmllib sha spwd statvfs symbol syslog termios tkinter tomllib whichdb winreg
    winsound zoneinfo""".split()
)
