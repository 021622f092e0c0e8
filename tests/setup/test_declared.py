import pytest

from tf1compat import errors
from tf1compat._setup import flags, stack, wishes
from tf1compat._setup.declared import Declarations


def declared(folder, **files):
    for name, content in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    found = Declarations(folder)
    return [str(requirement) for requirement, _ in found.found], " ".join(found.remarks)


TEXT = "# café\nnumpy == 1.16.1 \\\n  --hash=sha256:00\n\tgym[atari]>=0.10  # games\nenum34; python_version < '3'\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_requirements_as_they_are_saved(tmp_path, encoding, line_end):
    content = TEXT.replace("\n", line_end).encode(encoding)
    assert declared(tmp_path, requirements_txt=content) == (["numpy==1.16.1", "gym[atari]>=0.10"], "")


def test_what_is_no_requirement_is_named_and_never_passed_on(tmp_path):
    text = "-r more.txt\n-r ../secret.txt\n-e git+https://example.com/a.git#egg=a\nPython 3.6\nscipy=1.1.0=py36_0\n"
    found, remarks = declared(tmp_path, requirements_txt=text, more_txt="-r requirements.txt\ntqdm=4.1")
    assert found == ["tqdm==4.1", "scipy==1.1.0"]
    assert all(f"requirements.txt:{line}:" in remarks for line in (2, 3, 4))


def test_names_of_a_private_index_are_not_looked_up_on_the_public_one(tmp_path):
    text = "--extra-index-url https://example.com/simple\nour-loader\nnumpy\n"
    found, remarks = declared(tmp_path, requirements_txt=text)
    assert found == ["numpy"] and "our-loader" in remarks


def test_condas_names_count_only_where_the_table_knows_them(tmp_path):
    text = "dependencies:\n- python=3.6\n- conda-forge::opencv=3.4\n- numpy=1.14.2=py36_1\n- mkl\n- pip:\n  - odd==1\n"
    found, remarks = declared(tmp_path, environment_yml=text)
    assert found == ["opencv-python==3.4.*", "numpy==1.14.2", "odd==1"] and "mkl" in remarks


def test_setup_py_is_read_and_not_run(tmp_path):
    text = "print 'old'\nopen('ran', 'w')\nneeds = ['six']\nneeds.append('tqdm')\n"
    text += "setup(name='own', install_requires=needs + ['gym<0.16', 'prefix-' + 'piece'])\n"
    assert sorted(declared(tmp_path, setup_py=text)[0]) == ["gym<0.16", "six", "tqdm"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("files", [{"requirements_txt": "#" * 2**21}, {"environment_yml": "a: [b"}])
def test_a_bad_file_is_refused_by_name(tmp_path, files):
    with pytest.raises(errors.InvalidValueError, match="requirements.txt is larger|environment.yml is not YAML"):
        declared(tmp_path, **files)


@pytest.mark.parametrize(
    "text, release",
    [("keras", "2.2.4"), ("Keras>=2.0.8", "2.2.4"), ("keras==2.1.5", "2.1.5"), ("keras>=2.3", "2.3.1")]
    + [("keras<2.1", "2.0.9"), ("keras==2.4.3", ""), ("keras-applications", "2.2.4"), ("numpy", "")],
)
def test_the_release_of_keras(text, release):
    wished = {}
    wishes.add(wished, wishes.parse("--with", text), "here")
    assert wishes.keras_release(wished)[0] == release


def test_a_stray_old_script_does_not_make_a_repository_python_2(tmp_path):
    (tmp_path / "tool.py").write_text("print 'old'\n")
    assert flags.is_python2(tmp_path, [str(tmp_path / "tool.py")])[0]
    (tmp_path / "train.py").write_text("print('loss', 1 / 2)\n")
    assert not flags.is_python2(tmp_path, [str(tmp_path / "tool.py")])[0]


def test_the_newest_card_decides(tmp_path, monkeypatch):
    program = tmp_path / "nvidia-smi"
    program.write_text("#!/bin/sh\necho 'Tesla T4, 7.5, 550.54.15'\necho 'NVIDIA H100, PCIe, 9.0, 550.54.15'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert stack.card() == ("NVIDIA H100, PCIe", 9.0, 550)
    assert stack.release_for(stack.Card("Tesla T4", 7.5, 550))[0] == "2.15.1"
