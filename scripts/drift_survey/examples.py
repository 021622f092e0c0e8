"""Calls that work on 1.15, for the functions whose arguments are not found by guessing."""

import ast
import re
from pathlib import Path

_CALLS = Path(__file__).with_suffix(".txt").read_text()


def _arguments(call):
    """The source text of each argument. Python 3.7's parser does not say where a node ends."""
    names = [keyword.arg for keyword in ast.parse(call, mode="eval").body.keywords]
    texts = re.split(rf"(?:\(|, )(?:{'|'.join(names)})=", call[:-1])[1:]
    return dict(zip(names, texts))


#: For each path, the source text of its arguments.
EXAMPLES = {call.partition("(")[0]: _arguments(call) for call in _CALLS.splitlines()}
