"""A program that lays a kernel overlay over the file systems, in a mount namespace of its own, and starts a command.

    python -I -S mounts.py JOB.json

Without a command in the job, it prints what it could cover. It imports nothing of ours, to start quickly.
"""

import ctypes
import json
import os
import re
import signal
import sys
from typing import Dict, List, Optional

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_BIND, _MOVE, _RECURSIVE, _SLAVE = 0x1000, 0x2000, 0x4000, 0x80000
_KERNEL_FOLDERS = ("/dev", "/proc", "/sys")
# An older kernel refuses the first of each. Without `volatile`, unmounting flushes the whole disk.
_PRIVILEGED_OPTIONS = ("redirect_dir=on,index=on,volatile", "redirect_dir=on")
_UNPRIVILEGED_OPTIONS = ("userxattr,volatile",)

#: For each folder at which protection changes: where the changes below it go, or None if they are real.
Layers = Dict[str, Optional[str]]


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def _mount(source: str, target: str, flags: int = 0, kind: str = "", options: str = "") -> None:
    _call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), options.encode())


def _is_below(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder.rstrip("/") + "/")


def _enter_namespace() -> bool:
    """Whether that was allowed without a user namespace."""
    user, group = os.geteuid(), os.getegid()
    try:
        _call("unshare", _NEW_MOUNTS)
        is_privileged = True
    except PermissionError:
        _call("unshare", _NEW_USERS | _NEW_MOUNTS)
        is_privileged = False
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    # Automounts still reach us, and nothing that we mount reaches the machine.
    _mount("none", "/", _RECURSIVE | _SLAVE)
    return is_privileged


def _mount_points() -> Dict[str, bool]:
    """Each, and whether it holds files that could be changed."""
    points = {"/": True}
    with open("/proc/self/mountinfo", "rb") as table:
        for fields in map(bytes.split, table):
            path = os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), fields[4]))
            is_kernels = any(path == folder or _is_below(path, folder) for folder in _KERNEL_FOLDERS)
            is_automount = fields[fields.index(b"-") + 1] == b"autofs"
            holds_files = path == "/dev/shm" or not (is_kernels or is_automount)
            points[path] = holds_files and fields[5].startswith(b"rw")
    return points


class _Tree:
    """The file tree that the command will see. It is put together in `root`, below the current folder."""

    def __init__(self, is_privileged: bool, foreign_folders: Dict[str, int]) -> None:
        self._is_privileged, self._foreign_folders = is_privileged, foreign_folders
        self._points = _mount_points()
        self.layers: Layers = {}
        os.mkdir("root")
        _mount("/", "root", _BIND | _RECURSIVE)
        for point in sorted(self._points):
            if not (self._points[point] and self._overlay(point)):
                self.show_real(point, _RECURSIVE)
                if self._points[point]:
                    self._overlay_parts(point)

    def show_real(self, path: str, flags: int = 0) -> None:
        above = max((folder for folder in self.layers if _is_below(path, folder)), key=len, default="")
        self.layers[path] = None
        if self.layers.get(above) and os.path.exists("root" + path):
            _mount(path, "root" + path, _BIND | flags)

    def _overlay_parts(self, folder: str) -> None:
        """A user namespace may not overlay a folder that has a mount below it, but may those beside the mount."""
        if any(_is_below(point, folder) for point in self._points) and os.access(folder, os.R_OK | os.X_OK):
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                is_plain_folder = entry.path not in self._points and entry.is_dir(follow_symlinks=False)
                if is_plain_folder and not self._overlay(entry.path):
                    self._overlay_parts(entry.path)

    def _overlay(self, folder: str) -> bool:
        try:
            lower = os.open(folder, os.O_PATH | os.O_DIRECTORY)
        except OSError:
            return False
        try:
            for options in _PRIVILEGED_OPTIONS if self._is_privileged else _UNPRIVILEGED_OPTIONS:
                layer = str(len(os.listdir()))
                os.makedirs(f"{layer}/work")
                # By descriptor and by relative path, since a comma or a colon in a name would be syntax here.
                options += f",lowerdir=/proc/self/fd/{lower},upperdir={layer}/upper,workdir={layer}/work"
                try:
                    self._make_upper(folder, f"{layer}/upper")
                    _mount("overlay", "root" + folder, 0, "overlay", options)
                except OSError:
                    continue
                self.layers[folder] = os.path.abspath(f"{layer}/upper")
                return True
            return False
        finally:
            os.close(lower)

    def _make_upper(self, folder: str, upper: str) -> None:
        """In a user namespace the kernel cannot copy others' folders, so those that lead to ours are made here."""
        status = os.stat(folder)
        below = {path: mode for path, mode in self._foreign_folders.items() if _is_below(path, folder)}
        modes = {os.path.join(upper, os.path.relpath(path, folder)): mode for path, mode in below.items()}
        modes[upper] = status.st_mode if self._is_privileged or os.access(folder, os.W_OK) else 0o555
        for path in modes:
            os.makedirs(path, exist_ok=True)
        if self._is_privileged:
            os.chown(upper, status.st_uid, status.st_gid)
        for path in sorted(modes, reverse=True):
            os.chmod(path, modes[path] & 0o7777)


def _sockets() -> List[str]:
    """Those that servers listen on. Through an overlay, a socket or a pipe would be another one."""
    if not os.path.exists("/proc/net/unix"):
        return []
    with open("/proc/net/unix", "rb") as table:
        names = {line.rstrip(b"\n").split(None, 7)[-1] for line in table}
    return [os.path.realpath(os.fsdecode(name)) for name in names if name.startswith(b"/")]


def main(job_file: str) -> None:
    with open(job_file) as file:
        job = json.load(file)
    start = os.getcwd()
    is_privileged = _enter_namespace()
    if job["in_memory"]:
        _mount("tmpfs", job["store"], 0, "tmpfs", "mode=700")
    os.chdir(job["store"])
    tree = _Tree(is_privileged, job["foreign_folders"])
    for folder in job["real_folders"]:
        tree.show_real(folder)
    _mount(job["store"], "root" + job["store"], _BIND)
    layers = dict(tree.layers)
    for path in (*job["pipes"], *_sockets()):
        if not os.path.isfile(path) and not os.path.isdir(path):
            tree.show_real(path)
    os.chdir("root")
    _mount(".", "/", _MOVE)
    os.chroot(".")
    os.chdir(start)
    if not job["command"]:
        print(json.dumps({"layers": layers, "is_privileged": is_privileged}))
        return
    lost = [folder for folder in job["promised"] if not layers.get(folder) and os.path.exists(folder)]
    if lost:
        raise OSError(f"{lost[0]} could not be covered")
    with open(job["layers_file"], "w") as file:
        json.dump(layers, file)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvpe(job["command"][0], job["command"], job["environment"])


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except OSError as error:
        sys.exit(f"tf1compat: no overlay: {error}")
