import numpy as np
import pytest

from tests.neighbours.support import HERE, execute, launch, recorded
from tf1compat import _neighbours, errors
from tf1compat._catalog import python_names
from tf1compat._neighbours import python2_runtime

OUTPUT = recorded("python2")


@pytest.mark.parametrize("name", OUTPUT)
def test_program_prints_what_python_2_printed(name, tmp_path):
    programs = HERE / "data" / "python2"
    for source in programs.rglob("*.py2"):
        copy = (tmp_path / source.relative_to(programs)).with_suffix(".py")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
    result = launch(tmp_path / f"{name}.py", "--python2")
    assert result.stdout == OUTPUT[name], result.stderr


def test_integer_arrays_round_down():
    source = """
        a = np.array([7, -7])
        b, c = a.copy(), a * 1.0
        alias = c
        b[:1] /= 2
        c /= 2
        result = [a / 2, a / 2.0, a / [2, 2], np.divide(a, 2), b, alias, np.int32(7) / 2]
    """
    result = [value.tolist() for value in execute(source, python2=True, np=np)["result"]]
    assert result == [[3, -4], [3.5, -3.5], [3, -4], [3, -4], [3, -7], [3.5, -3.5], 3]


def test_tensors_and_dimensions_divide_as_in_python_2(tf1):
    source = "result = [tf.constant(7) / 2, 7 / tf.constant(2), tf.constant(7.0) / 2, np.int32([7]) / tf.constant(2)]"
    with tf1.Session() as session:
        assert session.run(execute(source, python2=True, tf=tf1, np=np)["result"]) == [3, 3, 3.5, 3]
    assert execute("result = tf.zeros([7]).shape[0] / 2", python2=True, tf=tf1)["result"] == 3


def test_division_stays_python_2s_in_a_dataset_map(tf1, tmp_path):
    path = tmp_path / "pipeline.py"
    path.write_text(
        "def shift(x, size=7):\n    return x + size / 2 + json.loads('1')\n"
        "data = tf.data.Dataset.from_tensors(0.0).map(shift)\n"
        "data = data.map(lambda x: x + 5 / 2)\n"
    )
    namespace = {"tf": tf1, "json": _neighbours.load("json"), "__name__": "pipeline"}
    exec(_neighbours.compile_source(path.read_bytes(), str(path), True), namespace)
    with tf1.Session() as session:
        assert session.run(tf1.data.make_one_shot_iterator(namespace["data"]).get_next()) == 6


@pytest.mark.parametrize("line", ["f'{1}'", "print(1, end='')", "def f(x: int): pass"])
def test_a_file_that_only_python_3_can_run_is_not_translated(line):
    assert execute(f"{line}\nresult = 1 / 2", python2=True)["result"] == 0.5


def test_syntax_error_suggests_the_flag_only_for_python_2():
    with pytest.raises(SyntaxError, match="--python2") as raised:
        execute("x = 1\nprint x")
    assert raised.value.lineno == 2
    for python2 in (False, True):
        with pytest.raises(SyntaxError) as raised:
            execute("x = 1\nx = = 2", python2)
        assert raised.value.lineno == 2 and "--python2" not in str(raised.value)


def test_cpickle_reads_what_python_2_wrote():
    assert _neighbours.load("cPickle").loads(b"(dp0\nS'caf\\xe9'\np1\nI1\ns.") == {"caf\xe9": 1}


def test_stringio_takes_bytes_too():
    file = _neighbours.load("StringIO").StringIO()
    file.write(b"\x89PNG")
    assert file.getvalue() == b"\x89PNG"


def test_the_translator_routes_every_attribute_that_the_runtime_serves():
    assert set(python2_runtime.ATTRIBUTES) == python_names.PYTHON2_ATTRIBUTES


def test_fetched_strings_are_found_in_a_vocabulary(tf1):
    source = """
        vocabulary = {"a": 1, "b": 2}
        words = session.run(tf.constant(["b", "a"]))
        result = [vocabulary[word] for word in words], vocabulary.get(words[0]), list(words == "a"), " ".join(words)
    """
    with tf1.Session() as session:
        result = execute(source, python2=True, tf=tf1, session=session)["result"]
    assert result == ([2, 1], 2, [False, True], "b a")


@pytest.mark.parametrize("before", ["x = 1", "pass"])
def test_exec_that_sets_a_variable_of_its_function_is_refused(before):
    with pytest.raises(errors.UnsupportedError, match=r"variables \(x\)"):
        execute(f"def f():\n    {before}\n    exec 'x = 2'\n    return x\nf()", python2=True)
