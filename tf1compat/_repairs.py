"""The ledger of repairs: which ones a run has used, and which ones are switched off."""

import os
import sys
from typing import Dict

USED: Dict[str, str] = {}
_announcing = False


def _print(name: str) -> None:
    print(f"tf1compat: {name}: {USED[name]}", file=sys.stderr)


def note(name: str, what: str) -> None:
    """Records a repair for `run --verbose`."""
    if name not in USED:
        USED[name] = what
        if _announcing:
            _print(name)


def announce() -> None:
    """Prints each repair on its first use, starting with those used so far."""
    global _announcing
    if not _announcing:
        _announcing = True
        for name in list(USED):
            _print(name)


def is_off(name: str) -> bool:
    """Whether TF1COMPAT_WITHOUT, a comma-separated list, names this repair."""
    return name in os.environ.get("TF1COMPAT_WITHOUT", "").split(",")
