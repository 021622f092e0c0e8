"""The ledger of repairs: which ones a run has used, and which ones are switched off."""

import os
from typing import Dict

USED: Dict[str, str] = {}


def note(name: str, what: str) -> None:
    """Records a repair for `run --verbose`."""
    USED.setdefault(name, what)


def is_off(name: str) -> bool:
    """Whether TF1COMPAT_WITHOUT, a comma-separated list, names this repair."""
    return name in os.environ.get("TF1COMPAT_WITHOUT", "").split(",")
