import runpy

from tests.support import ROOT


def test_the_coverage_page_is_the_catalog():
    script = runpy.run_path(str(ROOT / "scripts" / "write_coverage.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/write_coverage.py"
