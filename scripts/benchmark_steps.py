"""Times training steps under TensorFlow 1.15, plain compat.v1, `tf1compat run` and `tf1compat run --tune`.

    python scripts/benchmark_steps.py --original /path/to/python-with-1.15
    python scripts/benchmark_steps.py --gpu

Run it on an idle Linux machine, with a Python that has tf1compat and, from TensorFlow 2.16 on, tf-keras.
Each variant of a model is a process of its own. They take turns, and only one computes at a time.
"""

import argparse
import contextlib
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, List, NamedTuple

from benchmark_models.pacing import REPORT

MODELS = Path(__file__).resolve().parent / "benchmark_models"
STEPS_PER_ROUND = {
    "tiny_mlp": 1000,
    "mnist_mlp": 100,
    "physics_informed": 40,
    "conv_batch_norm": 10,
    "lstm": 10,
    "word_embedding": 300,
}
_STACK = "layers=2 units=256 length=50 batch=64"
#: For `--gpu`: each model's script with its arguments, and its steps in a round.
FOR_A_GPU = {
    "mlp_128": ("mnist_mlp batch=128", 200),
    "physics_informed_10000": ("physics_informed points=10000 layers=8", 50),
    "resnet_20": ("resnet", 30),
    "transformer": ("transformer", 10),
    "lstm_2x256": (f"lstm {_STACK}", 10),
    "cudnn_lstm_2x256": (f"lstm {_STACK} kind=cudnn", 10),
}
KNOWN = {**{model: (model, steps) for model, steps in STEPS_PER_ROUND.items()}, **FOR_A_GPU}
#: compat.v1 cannot run it. Its "plain" is `run` without the fast path, and it is left out of the mean.
NEEDS_CONTRIB = "cudnn_lstm_2x256"
WARM_UP_STEPS = 25
ORIGINAL, PLAIN, AGAIN, RUN, TUNE, TF32 = "1.15", "plain", "plain again", "run", "run --tune", "run --tune --tf32"


class Training:
    """A model's script, waiting in its training loop."""

    def __init__(self, command, environment):
        self._log = tempfile.TemporaryFile("w+")
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        began = time.perf_counter()
        self._process = subprocess.Popen(list(map(str, command)), env=environment, text=True, **pipes)
        self.first_report = self.make(1)
        self.seconds_to_first_step = time.perf_counter() - began

    def make(self, steps):
        with contextlib.suppress(BrokenPipeError):
            print(steps, file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith(REPORT):
                return json.loads(line[len(REPORT) :])
        sys.exit(f"{' '.join(self._process.args)} failed:\n{self.log()}")

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def close(self):
        self._process.communicate()


def commands(model, options, scratch):
    """For each variant, its command and what it adds to the environment."""
    name, *arguments = KNOWN[model][0].split()
    script = MODELS / f"{name}.py"
    ported = scratch / script.name
    ported.write_text(
        script.read_text().replace(
            "import tensorflow as tf", "import tensorflow.compat.v1 as tf; tf.disable_v2_behavior()"
        )
    )
    launcher = [sys.executable, "-m", "tf1compat", "run"]
    in_float32 = {"TF_USE_LEGACY_KERAS": "1", "PYTHONPATH": str(MODELS), "NVIDIA_TF32_OVERRIDE": "0"}
    plain = [sys.executable, ported, *arguments], in_float32
    if model == NEEDS_CONTRIB:
        plain = [*launcher, script, *arguments], {"TF1COMPAT_FAST_RUN": "0"}
    tuned = {TUNE: ["--tune"], **({TF32: ["--tune", "--tf32"]} if options.gpu else {})}
    return {
        **({ORIGINAL: ([options.original, script, *arguments], {})} if options.original else {}),
        PLAIN: plain,
        AGAIN: plain,
        RUN: ([*launcher, script, *arguments], {}),
        **{
            variant: ([*launcher, *flags, script, *arguments], {"XDG_CACHE_HOME": str(scratch / "".join(flags))})
            for variant, flags in tuned.items()
        },
    }


class Result(NamedTuple):
    """Each is by variant."""

    #: One a round.
    reports: Dict[str, List[dict]]
    #: The seconds of a step without its kernels.
    when_empty: Dict[str, float]
    seconds_to_first_step: Dict[str, float]
    #: What the tuner said in its first run and in the measured one.
    said: Dict[str, List[str]]


def measure(model, options):
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        variants = commands(model, options, Path(scratch))

        def start(variant):
            command, additions = variants[variant]
            # The variants share the card.
            return contextlib.closing(
                Training(command, {**os.environ, "TF_FORCE_GPU_ALLOW_GROWTH": "true", **additions})
            )

        logs = {}
        for variant in (each for each in (TUNE, TF32) if each in variants):
            with start(variant) as cold:
                if options.gpu and cold.first_report["gpu_peak"] is None:
                    sys.exit("--gpu needs a GPU that TensorFlow can use.")
                cold.make(WARM_UP_STEPS)
            logs[variant] = cold.log()
        trainings = {variant: stack.enter_context(start(variant)) for variant in variants}
        for training in trainings.values():
            training.make(WARM_UP_STEPS)
        reports = {variant: [] for variant in variants}
        for number in range(options.rounds):
            for variant in random.Random(number).sample(list(variants), len(variants)):
                reports[variant].append(trainings[variant].make(KNOWN[model][1]))
        when_empty = {variant: trainings[variant].make("2000 empty")["seconds"] for variant in (PLAIN, RUN, TUNE)}
        to_first_step = {variant: training.seconds_to_first_step for variant, training in trainings.items()}
    said = {
        variant: re.findall(r"^tf1compat tune: ((?:chose|dropped|th|in force).*)", log + trainings[variant].log(), re.M)
        for variant, log in logs.items()
    }
    return Result(reports, when_empty, to_first_step, said)


def step_time(reports):
    return statistics.median(report["seconds"] for report in reports)


def speedup(reports, variant):
    """Against plain in the same round."""
    return statistics.median(
        plain["seconds"] / other["seconds"] for plain, other in zip(reports[PLAIN], reports[variant])
    )


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in (["model", *header], ["---"] * (len(header) + 1), *rows):
        print("| " + " | ".join(row) + " |")


def print_peaks(title, key, measured, others):
    rows = []
    for model, reports in measured.items():
        peak, *peaks = (reports[variant][-1][key] for variant in (PLAIN, *others))
        rows.append([model, f"{peak / 1024:.0f}", *(f"{each / peak:.2f}" if each else "" for each in peaks)])
    print_table(f"{title}, as a multiple of plain's", ["plain, MiB", *others], rows)


def print_results(results, on_gpu):
    measured = {model: result.reports for model, result in results.items()}
    variants = list(next(iter(measured.values())))
    others = [variant for variant in variants if variant != PLAIN]

    rows = [
        [model, f"{step_time(reports[PLAIN]) * 1e3:.3g}", *(f"{speedup(reports, variant):.2f}" for variant in others)]
        for model, reports in measured.items()
    ]
    counted = [reports for model, reports in measured.items() if model != NEEDS_CONTRIB]
    if counted:
        logs = ([math.log(speedup(reports, variant)) for reports in counted] for variant in others)
        mean = ["geometric mean", "", *(f"{math.exp(statistics.mean(values)):.2f}" for values in logs)]
        rows.insert(len(counted), mean)
    print_table("Times faster than plain", ["plain, ms a step", *others], rows)

    losses, outside = [], []
    for model, (reports, when_empty, _, _) in results.items():
        last = {variant: reports[variant][-1] for variant in variants}
        loss = last[PLAIN]["loss"]
        differences = (abs(last[variant]["loss"] / loss - 1) for variant in others)
        losses.append([model, f"{loss:.6g}", *(f"{value:.0e}" if value else "0" for value in differences)])
        shares = (seconds / step_time(reports[variant]) for variant, seconds in when_empty.items())
        outside.append([model, *(f"{share:.0%}" for share in shares)])
    print_peaks("Peak memory", "peak", measured, others)
    if on_gpu:
        print_peaks("Peak GPU memory", "gpu_peak", measured, others)
    waits = [
        [model, *(f"{seconds:.1f}" for seconds in result.seconds_to_first_step.values())]
        for model, result in results.items()
    ]
    print_table("Seconds from the start to the end of the first step", variants, waits)
    print_table("Final loss, and the relative difference from it", [PLAIN, *others], losses)
    print_table("Share of a step outside the kernels", [PLAIN, RUN, TUNE], outside)
    chosen = [[model, *map("; ".join, result.said.values())] for model, result in results.items()]
    print_table("The tuner said", [variant for variant in variants if variant in (TUNE, TF32)], chosen)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--original", metavar="PYTHON", help="an interpreter with TensorFlow 1.15")
    parser.add_argument("--models", nargs="+", choices=KNOWN)
    parser.add_argument("--gpu", action="store_true", help="larger models, --tf32 too, and the GPU's memory")
    parser.add_argument("--rounds", type=int, default=25)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    results = {}
    models = options.models or (FOR_A_GPU if options.gpu else STEPS_PER_ROUND)
    for model in sorted(models, key=NEEDS_CONTRIB.__eq__):
        print(f"measuring {model}", file=sys.stderr)
        results[model] = measure(model, options)
    print_results(results, options.gpu)


if __name__ == "__main__":
    main()
