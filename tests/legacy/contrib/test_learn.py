"""Vocabularies on disk, and the CSV loaders."""

import pickletools

import numpy as np
import pytest

from tests.probes import kit
from tests.support import ROOT, after_original
from tf1compat import errors

#: Written by scripts/record_vocabulary.py.
SAVED_BY_ORIGINAL = ROOT / "tests" / "data" / "vocabulary-1.15.pickle"


@pytest.fixture
def processor_class(tf1):
    return tf1.contrib.learn.preprocessing.VocabularyProcessor


def classes_in(content):
    return sorted(argument for opcode, argument, _ in pickletools.genops(content) if "tensorflow" in str(argument))


def test_a_vocabulary_saved_by_the_original_opens(processor_class):
    processor = processor_class.restore(str(SAVED_BY_ORIGINAL))
    assert isinstance(processor, processor_class)
    assert next(processor.transform(["café soup tea"])).tolist() == [3, 2, 0, 0]


def test_a_saved_vocabulary_names_the_classes_of_the_original(processor_class, tmp_path):
    path = tmp_path / "vocabulary"
    processor_class(3).fit(["one two", "two"]).save(str(path))
    assert classes_in(path.read_bytes()) == classes_in(SAVED_BY_ORIGINAL.read_bytes())
    assert list(processor_class.restore(str(path)).reverse([[2, 1, 0]])) == ["two one <UNK>"]


@after_original
def test_a_failed_save_keeps_the_earlier_file(processor_class, tmp_path):
    path = tmp_path / "vocabulary"
    path.write_bytes(b"earlier")
    with pytest.raises(Exception, match="lambda"):
        processor_class(3, tokenizer_fn=lambda texts: texts).save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


@after_original
@pytest.mark.parametrize("content", [b"", b"one two\n", SAVED_BY_ORIGINAL.read_bytes()[:200]], ids=len)
def test_a_damaged_vocabulary_is_named(processor_class, tmp_path, content):
    (tmp_path / "broken").write_bytes(content)
    with pytest.raises(errors.InvalidValueError, match="broken"):
        processor_class.restore(tmp_path / "broken")


@after_original
@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("latin-1", "\r")])
def test_csv_as_users_save_it(tf1, tmp_path, encoding, newline):
    path = tmp_path / "flowers.csv"
    path.write_bytes(newline.join(["2,2,pâquerette", "1.5,2,0", "3,4,1", "", ""]).encode(encoding))
    table = tf1.contrib.learn.datasets.base.load_csv_with_header(path, int, np.float32)
    assert table.data.tolist() == [[1.5, 2], [3, 4]] and table.target.tolist() == [0, 1]


@after_original
def test_csv_that_is_shorter_than_its_header_says(tf1, tmp_path):
    (tmp_path / "cut.csv").write_text("3,1\n1,0\n")
    with pytest.raises(errors.InvalidValueError, match="cut.csv"):
        tf1.contrib.learn.datasets.load_iris(tmp_path / "cut.csv")


def test_iris_is_the_copy_that_the_original_shipped(tf1):
    pytest.importorskip("sklearn")
    sizes, species = tf1.contrib.learn.datasets.load_dataset("iris")
    assert sizes.sum(0) == pytest.approx([876.5, 458.1, 563.8, 179.8])
    assert np.bincount(species).tolist() == [50, 50, 50]


def test_old_exports_go_from_their_own_folder_alone(tf1, tmp_path):
    for folder in ("run[1]", "run1"):
        for name in ("1500000000", "1600000000", "notes"):
            (tmp_path / folder / name).mkdir(parents=True)
    exporting = kit.module(tf1, "contrib.learn.python.learn.utils.saved_model_export_utils")
    exporting.garbage_collect_exports(str(tmp_path / "run[1]"), 1)
    assert sorted(path.name for path in (tmp_path / "run[1]").iterdir()) == ["1600000000", "notes"]
    assert len(list((tmp_path / "run1").iterdir())) == 3
