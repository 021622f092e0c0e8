"""Saved functions compute what the Python that saved them computed."""

import argparse
import base64
import json
import marshal
import sys
import types
from pathlib import Path

import numpy as np
import pytest

from tests.lambdas.records import NEW, OLD, converted, load, outcomes, recorded, records
from tf1compat import _lambdas, errors

RUNNING = "{}.{}".format(*sys.version_info)


def dump_of(code):
    return [base64.b64encode(marshal.dumps(code)).decode(), None, None]


@pytest.mark.parametrize("python", OLD)
def test_old_functions_give_their_pythons_results(python):
    usable = [record for record in records(python) if not record["refused"]]
    assert len(usable) > 40
    for record in usable:
        assert outcomes(converted(record["dump"])) == record["outcomes"], record["source"]


@pytest.mark.parametrize("python", OLD)
def test_the_text_of_early_keras_is_read_and_answered_in_kind(python):
    text, *rest = recorded(python, "127.5")
    dump = converted([base64.b64decode(text).decode("raw_unicode_escape"), *rest])
    assert "\0" in dump[0] and load(dump, {})(255, 0) == 1.0


@pytest.mark.parametrize("python", OLD)
def test_a_translation_can_be_saved_and_loaded_again(python):
    for record in records(python):
        if not record["refused"]:
            dump = converted(record["dump"])
            saved = json.loads(json.dumps([dump_of(load(dump, {}).__code__)[0], *dump[1:]]))
            assert converted(saved) is saved


def test_python2_floors_integer_arrays_only():
    divide = load(converted(recorded("2.7", ": x / y")), {})
    assert divide(np.int32([7, -7]), 2).tolist() == [3, -4]
    assert divide(np.float32([-7]), np.int64(2)).tolist() == [-3.5]


@pytest.mark.parametrize("python", ["2.7", "3.5"] if RUNNING == "3.7" else OLD)
def test_other_statements_are_refused_with_the_way_out(python):
    refused = [record for record in records(python) if record["refused"]]
    assert len(refused) == 3
    for record in refused:
        with pytest.raises(errors.UnsupportedError, match=r"(?s)layer 'steer'.*custom_objects={'steer.function'"):
            converted(record["dump"])


def test_a_supplied_function_takes_the_saved_ones_place():
    config = {"name": "a", "function": "?", "function_type": "lambda", "mask": "?", "mask_type": "lambda"}
    found = _lambdas.for_this_python(config, {"a.function": abs, "a.mask": max})
    assert found == {
        "name": "a",
        "function": "a.function",
        "function_type": "function",
        "mask": max,
        "mask_type": "raw",
    }
    assert config["function"] == "?"


def test_the_running_pythons_code_is_left_alone():
    codes = [compile(Path(module.__file__).read_bytes(), "a.py", "exec") for module in (argparse, json.decoder, types)]
    for code in codes:
        codes.extend(inner for inner in code.co_consts if isinstance(inner, types.CodeType))
        dump = dump_of(code)
        assert converted(dump) is dump, code
    assert len(codes) > 100


@pytest.mark.parametrize("python", NEW)
def test_a_newer_pythons_code_is_refused_unless_it_means_the_same_here(python):
    refused = 0
    for record in records(python):
        try:
            dump = converted(record["dump"])
        except errors.UnsupportedError as error:
            assert "only the release that saved it" in str(error)
            refused += 1
        else:
            assert outcomes(dump) == record["outcomes"], record["source"]
    assert (refused == 0) == (python == RUNNING)
