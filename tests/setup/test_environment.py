import pytest

from tf1compat import errors
from tf1compat._setup import environment


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def build(place, files):
    with environment.replacing(place) as new:
        write(new, files)


def contents(place):
    files = (path for path in place.rglob("*") if path.is_file() and path.name != environment.MARK)
    return {path.relative_to(place).as_posix(): path.read_text() for path in files}


def test_the_users_files_go_along_and_their_packages_are_named(tmp_path, capsys):
    build(tmp_path / "env", {"lib/old.py": "old"})
    record = "extra.py,,\nextra-1.0.dist-info/RECORD,,\n"
    write(tmp_path / "env", {"share/model.ckpt": "mine", "lib/extra.py": "", "lib/extra-1.0.dist-info/RECORD": record})
    for _ in range(2):
        build(tmp_path / "env", {"lib/new.py": "new"})
    assert contents(tmp_path / "env") == {"lib/new.py": "new", "share/model.ckpt": "mine"}
    assert "not carried over: extra-1.0." in capsys.readouterr().err


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    build(tmp_path / "env", {"old.py": "old"})
    write(tmp_path / "env", {"new.py": "mine"})
    with pytest.raises(errors.InvalidValueError, match="new.py is not setup's"):
        build(tmp_path / "env", {"new.py": "new"})
    assert contents(tmp_path) == {"env/old.py": "old", "env/new.py": "mine"}
