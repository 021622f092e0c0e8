"""Has a process without tf1compat convert, load and call the new model, and judges its answers."""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import Dict, List, Mapping, NamedTuple, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend.exporting import PLAIN_PROGRAM
from tf1compat._export import answers
from tf1compat._export.answers import Answer

# By `runpy`, the program's own folder stays off the path. The None makes any import of tf1compat fail.
_START = "import runpy, sys; sys.modules['tf1compat'] = None; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
_TITLES = {
    "saved_model": "tf.saved_model.load",
    "keras_layer": "Keras 3's TFSMLayer",
    "tflite": "the TensorFlow Lite interpreter",
    "onnx": "ONNX Runtime",
    "to_tflite": "the TensorFlow Lite converter",
    "to_onnx": "tf2onnx",
}


class CheckFailedError(errors.InvalidValueError):
    """The new model does not load, or answers otherwise than the original."""


class Step(NamedTuple):
    #: One of the plain program's.
    function: str
    arguments: tuple
    #: The outputs that may depend on other random numbers than the original drew.
    uncompared: Sequence[str] = ()


def in_plain_process(steps: List[Tuple[str, tuple]], folder: Path, environment: Mapping[str, str]) -> list:
    asked, answered = folder / "asked", folder / "answered"
    asked.write_bytes(pickle.dumps(steps, protocol=4))
    command = [sys.executable, "-c", _START, PLAIN_PROGRAM, str(asked), str(answered)]
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, cwd=folder)
    if done.returncode:
        last_words = "\n".join(done.stderr.decode(errors="replace").splitlines()[-5:])
        raise CheckFailedError(f"the process that checks the model ended with status {done.returncode}:\n{last_words}")
    return pickle.loads(answered.read_bytes())


def _shortened(message: str) -> str:
    """The converter of TensorFlow Lite gives a stack for each op that it lacks, and then a summary."""
    lines = [line.strip()[:400] for line in message.splitlines() if line.strip()]
    summary = [line for line in lines if line.startswith(("TF Select ops:", "Custom ops:"))]
    if summary:
        return "it has no kernel for these. " + " ".join(summary)
    return "\n".join(lines if len(lines) <= 8 else [*lines[:3], "...", *lines[-4:]])


def judge(steps: List[Step], results: list, expected: Dict[str, Answer], tolerance: float) -> List[str]:
    """A line for each loader. Raises if any of them failed."""
    largest: Dict[str, List[float]] = {}
    for step, result in zip(steps, results):
        title = _TITLES[step.function]
        if isinstance(result, str):
            kind = errors.UnsupportedError if step.function.startswith("to_") else CheckFailedError
            raise kind(f"{title} fails on the model: {_shortened(result)}\nNothing was written.")
        for name, outputs in (result or {}).items():
            found = answers.differences(expected[name], outputs, tolerance, step.uncompared)
            faults = [f"  {key!r} of {name} {each.fault}" for key, each in found.items() if each.fault]
            if faults:
                heading = f"under {title}, the new model does not answer as the original does:"
                raise CheckFailedError("\n".join([heading, *faults, "Nothing was written."]))
            largest.setdefault(title, []).extend(each.largest for each in found.values())
    return [
        f"  {title}: " + (f"largest difference {max(gaps):.3g}" if gaps else "runs; no output could be compared")
        for title, gaps in largest.items()
    ]
