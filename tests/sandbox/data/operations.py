"""operations.py FOLDER KINDS: does seeded file operations in each numbered folder of FOLDER, and prints all it sees.

KINDS is "python", or "programs" to add those that no Python function sees. Runs on Python 2 too.
"""

import errno
import io
import json
import mmap
import os
import random
import shutil
import sqlite3
import subprocess
import sys

PATHS = "a b c new d d/a d/new d/e d/e/a to_a to_d to_d/a to_d/new to_d/e/../a nowhere new/a to_deep/../a".split()
LENGTH = 14


def write(opener, mode):
    def operation(path, other):
        with opener(path, mode) as file:
            file.write(other.encode())

    return operation


def read(path, other=None):
    with open(path, "rb") as file:
        return file.read().decode("latin-1")


def through_descriptor(flags):
    def operation(path, other):
        descriptor = os.open(path, flags, 0o644)
        os.write(descriptor, b"fd")
        os.close(descriptor)

    return operation


def in_folder(act):
    def operation(path, other):
        descriptor = os.open(os.path.dirname(path) or ".", os.O_RDONLY)
        try:
            return act(os.path.basename(path), other, descriptor)
        finally:
            os.close(descriptor)

    return operation


def map_and_write(path, other):
    with open(path, "r+b") as file:
        if os.path.getsize(path):
            mapped = mmap.mmap(file.fileno(), 0)
            mapped[:1] = b"M"
            mapped.close()


def change_mode(path, other):
    if os.path.isfile(path):
        os.chmod(path, 0o600)


def change_mode_of_open_file(path, other):
    with open(path, "rb") as file:
        os.fchmod(file.fileno(), 0o640)


def change_time(path, other):
    if os.path.isfile(path):
        os.utime(path, (5, 5))
        return os.path.getmtime(path)


def link_and_write(path, other):
    """The link goes again: a sandbox may make a copy of it."""
    if os.path.isfile(path) and not os.path.islink(path):
        os.link(path, "hard")
        write(open, "ab")("hard", other)
        seen = read("hard")
        os.rename("hard", os.path.realpath(path))
        if os.path.exists("hard"):
            os.remove("hard")
        return seen


def add_row(path, other):
    database = sqlite3.connect("runs.db")
    database.execute("create table if not exists runs(name)")
    database.execute("insert into runs values (?)", [path])
    database.commit()
    rows = database.execute("select * from runs").fetchall()
    database.close()
    return rows


def shell(line):
    def operation(path, other):
        with open(os.devnull, "w") as nothing:
            paths = {"path": os.path.join(os.getcwd(), path), "other": other}
            return subprocess.call("PATH=/bin:/usr/bin; " + line % paths, shell=True, stderr=nothing) == 0

    return operation


OPERATIONS = [
    read,
    write(open, "wb"),
    write(open, "ab"),
    write(io.open, "r+b"),
    write(io.FileIO, "w"),
    through_descriptor(os.O_WRONLY | os.O_CREAT | os.O_EXCL),
    through_descriptor(os.O_WRONLY | os.O_TRUNC),
    map_and_write,
    change_mode,
    change_mode_of_open_file,
    change_time,
    link_and_write,
    add_row,
    os.rename,
    os.rename,
    lambda path, other: os.symlink(other.rpartition("/")[2], path),
    lambda path, other: shutil.copyfile(path, other) and None,
    lambda path, other: os.remove(path),
    lambda path, other: os.mkdir(path),
    lambda path, other: os.rmdir(path),
    lambda path, other: shutil.rmtree(path),
    lambda path, other: sorted(os.listdir(path)),
    lambda path, other: os.readlink(path),
]
if sys.version_info >= (3,):
    OPERATIONS += [
        write(open, "xb"),
        lambda path, other: os.truncate(path, 3),
        lambda path, other: sorted((entry.name, entry.is_dir(), entry.is_symlink()) for entry in os.scandir(path)),
        in_folder(lambda name, other, folder: os.unlink(name, dir_fd=folder)),
        in_folder(lambda name, other, folder: os.mkdir(name, dir_fd=folder)),
        in_folder(lambda name, other, folder: os.rename(name, other, src_dir_fd=folder)),
        in_folder(lambda name, other, folder: os.close(os.open(name, os.O_WRONLY | os.O_TRUNC, dir_fd=folder))),
    ]
PROGRAMS = [
    shell("echo shell > '%(path)s'"),
    shell("echo shell >> '%(path)s'"),
    shell("cat '%(path)s' > %(other)s"),
    shell("mv '%(path)s' %(other)s"),
    shell("cp '%(path)s' %(other)s"),
    shell("rm -r '%(path)s'"),
    shell("sed -i s/e/E/ '%(path)s'"),
]


def view(folder):
    found = {}
    for path in (os.path.join(folder, name) for name in os.listdir(folder)):
        if os.path.islink(path):
            found[path] = os.readlink(path)
        elif os.path.isdir(path):
            found[path] = view(path)
        else:
            found[path] = [os.stat(path).st_mode, read(path)]
    return found


def main(top, kinds):
    top = os.path.abspath(top)
    for seed in sorted(map(int, os.listdir(top))):
        os.chdir(os.path.join(top, str(seed)))
        draw, seen = random.Random(seed), []
        for _ in range(LENGTH):
            choices = PROGRAMS if kinds == "programs" and draw.random() < 0.25 else OPERATIONS
            operation, path, other = draw.choice(choices), draw.choice(PATHS), draw.choice(PATHS)
            try:
                outcome = operation(path, other)
            except (EnvironmentError, shutil.Error) as error:
                outcome = errno.errorcode.get(getattr(error, "errno", None), "refused")
            seen.append([(OPERATIONS + PROGRAMS).index(operation), path, other, outcome])
        print(json.dumps([seed, seen, view(".")], sort_keys=True))


main(*sys.argv[1:])
