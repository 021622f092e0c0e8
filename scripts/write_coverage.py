"""Writes docs/coverage.md from the catalog."""

import collections
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tf1compat import _catalog  # noqa: E402

PAGE = ROOT / "docs" / "coverage.md"
STATUSES = (_catalog.NATIVE, _catalog.SUPPLIED, _catalog.UNSUPPORTED)
INTRODUCTION = """# Coverage

What `tf1compat.v1` offers of TensorFlow 1.15. `scripts/write_coverage.py` generates this page from the catalog.

- **Native** names come from the installed TensorFlow.
- **Supplied** names come from tf1compat, tf-slim, tensorflow-estimator or Keras 2, or from a new home in TensorFlow.
- **Unsupported** names can be imported, and raise an error with the way out when they are used. `import *` raises at
  once, and so does an import in a `try` that would catch the error. `hasattr` is false, and to mention one as an
  attribute [is a use](running.md#unsupported-names). On 1.15 itself they work.

Names of earlier releases that 1.15 had lost, such as `tf.mul` and `tf.contrib.lite`, are supplied where they were only
moved or renamed, and are otherwise unsupported. That holds on 1.15 too. Code that tells releases apart by such a name
[goes on finding 1.15](running.md#names-from-before-115).

Every module of 1.15's contrib imports. A file or an unexported name of it that is not supplied is unsupported, even if
this page does not list it.

The counts are of the names that the catalog lists. A namespace marked + also passes other names through, as the private
modules do. A name with several spellings counts once for each.
"""


def namespace(path):
    parts = path.split(".")[:-1]
    return ".".join(parts[:2] if parts[:1] == ["contrib"] else parts[:1])


def is_public_spelling(path):
    return not {"python", "core", "_keras"} & set(path.split(".")[:-1])


def counts(entries):
    tally = collections.defaultdict(collections.Counter)
    for path, entry in entries:
        if not entry.is_module:
            tally[namespace(path)][entry.status] += 1
    yield "| namespace | native | supplied | unsupported |\n|---|--:|--:|--:|"
    for name, count in sorted(tally.items()):
        label = "keras" if name == "_keras" else f"tf.{name}".rstrip(".")
        more = " +" if _catalog.REST in _catalog.members(name) else ""
        yield f"| `{label}`{more} | " + " | ".join(str(count[status] or "") for status in STATUSES) + " |"


def grouped(entries, remark):
    """One item for all the names that share a remark."""
    groups = collections.defaultdict(list)
    for path, entry in entries:
        if remark(entry) and is_public_spelling(path):
            groups[remark(entry)].append(f"`tf.{path}`")
    return [f"- {', '.join(names)}: {text}" for text, names in groups.items()]


def page():
    entries = [(path, _catalog.lookup(path)[1] if entry.alias else entry) for path, entry in _catalog.walk()]
    sections = {
        "Namespaces": counts(entries),
        "Repaired": grouped(entries, lambda entry: entry.repair),
        "Still different": grouped(entries, lambda entry: entry.difference),
        "Unsupported": grouped(entries, lambda entry: f"{entry.reason} {entry.way_out}".strip()),
    }
    return INTRODUCTION + "".join(f"\n## {title}\n\n" + "\n".join(lines) + "\n" for title, lines in sections.items())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
