import importlib
import json
import sys
import textwrap

import pytest

from tf1compat._backend.borrow import borrow


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Writes a package `lent`, and forgets it afterwards."""
    monkeypatch.syspath_prepend(str(tmp_path))
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    (tmp_path / "lent").mkdir()

    def write(**sources):
        for name, source in {"__init__": "", **sources}.items():
            (tmp_path / "lent" / f"{name}.py").write_text(textwrap.dedent(source))
        importlib.invalidate_caches()

    yield write
    for name in [name for name in sys.modules if name.partition(".")[0] == "lent"]:
        del sys.modules[name]


def test_every_form_of_import_is_served_and_the_real_module_is_left_alone(library):
    library(
        part="""
        import json.decoder
        import json.decoder as renamed
        from json import decoder, loads
        from json.decoder import *
        from json.gone import kept

        def later():
            from json.decoder import EXTRA
            return EXTRA

        seen = [json.decoder.EXTRA, renamed.EXTRA, decoder.EXTRA, EXTRA, later(), kept]
        """
    )
    borrow("lent", {"json.decoder": {"EXTRA": 1}, "json.gone": {"kept": 2}})
    part = importlib.import_module("lent.part")
    assert part.seen == [1, 1, 1, 1, 1, 2]
    assert part.loads is json.loads and part.JSONDecoder is json.JSONDecoder
    assert not hasattr(json.decoder, "EXTRA") and not hasattr(json, "gone") and "json.gone" not in sys.modules


def test_a_name_that_nobody_has_is_still_an_import_error(library):
    library(part="from json.decoder import absent")
    borrow("lent", {"json.decoder": {"EXTRA": 1}})
    with pytest.raises(ImportError, match="absent"):
        importlib.import_module("lent.part")


def test_a_library_imported_earlier_is_served_and_amended_once(library):
    library(part="from json import decoder")
    part, amended = importlib.import_module("lent.part"), []
    for _ in range(2):
        borrow("lent", {"json.decoder": {"EXTRA": 1}}, lambda module: amended.append(module.__name__))
    assert part.decoder.EXTRA == 1
    assert sorted(amended) == ["lent", "lent.part"]
