"""Times training steps under TensorFlow 1.15, plain compat.v1, `tf1compat run` and `tf1compat run --tune`.

    python scripts/benchmark_steps.py --original /path/to/python-with-1.15

Run it on an idle Linux machine, with a Python that has tf1compat and, from TensorFlow 2.16 on, tf-keras.
Each variant of a model is a process of its own. They take turns, and only one computes at a time.
"""

import argparse
import contextlib
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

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
WARM_UP_STEPS = 25
ORIGINAL, PLAIN, AGAIN, RUN, TUNE = "1.15", "plain", "plain again", "run", "run --tune"


class Training:
    """A model's script, waiting in its training loop."""

    def __init__(self, command, environment):
        self._log = tempfile.TemporaryFile("w+")
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self._process = subprocess.Popen(list(map(str, command)), env=environment, text=True, **pipes)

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


def commands(script, original, scratch):
    """For each variant, its command and what it adds to the environment."""
    ported = scratch / script.name
    ported.write_text(
        script.read_text().replace(
            "import tensorflow as tf", "import tensorflow.compat.v1 as tf; tf.disable_v2_behavior()"
        )
    )
    plain = [sys.executable, ported], {"TF_USE_LEGACY_KERAS": "1", "PYTHONPATH": str(MODELS)}
    launcher = [sys.executable, "-m", "tf1compat", "run"]
    return {
        **({ORIGINAL: ([original, script], {})} if original else {}),
        PLAIN: plain,
        AGAIN: plain,
        RUN: ([*launcher, script], {}),
        TUNE: ([*launcher, "--tune", script], {"XDG_CACHE_HOME": str(scratch)}),
    }


def measure(model, original, rounds):
    """For each variant its reports, one a round; the seconds of a step without its kernels; and what the tuner said."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        variants = commands(MODELS / f"{model}.py", original, Path(scratch))

        def start(variant):
            command, additions = variants[variant]
            return contextlib.closing(Training(command, {**os.environ, **additions}))

        with start(TUNE) as cold:
            cold.make(WARM_UP_STEPS)
        trainings = {variant: stack.enter_context(start(variant)) for variant in variants}
        for training in trainings.values():
            training.make(WARM_UP_STEPS)
        reports = {variant: [] for variant in variants}
        for number in range(rounds):
            for variant in random.Random(number).sample(list(variants), len(variants)):
                reports[variant].append(trainings[variant].make(STEPS_PER_ROUND[model]))
        when_empty = {variant: trainings[variant].make("2000 empty")["seconds"] for variant in (PLAIN, RUN, TUNE)}
        said = [line.partition(": ")[2] for line in cold.log().splitlines() if line.startswith("tf1compat tune: ")]
    return reports, when_empty, said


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


def print_results(results):
    measured = {model: reports for model, (reports, _, _) in results.items()}
    variants = list(next(iter(measured.values())))
    others = [variant for variant in variants if variant != PLAIN]

    rows = [
        [model, f"{step_time(reports[PLAIN]) * 1e3:.3g}", *(f"{speedup(reports, variant):.2f}" for variant in others)]
        for model, reports in measured.items()
    ]
    logs = ([math.log(speedup(reports, variant)) for reports in measured.values()] for variant in others)
    rows.append(["geometric mean", "", *(f"{math.exp(statistics.mean(values)):.2f}" for values in logs)])
    print_table("Times faster than plain", ["plain, ms a step", *others], rows)

    peaks, losses, outside = [], [], []
    for model, (reports, when_empty, _) in results.items():
        last = {variant: reports[variant][-1] for variant in variants}
        peak, loss = last[PLAIN]["peak"], last[PLAIN]["loss"]
        peaks.append([model, f"{peak / 1024:.0f}", *(f"{last[variant]['peak'] / peak:.2f}" for variant in others)])
        differences = (abs(last[variant]["loss"] / loss - 1) for variant in others)
        losses.append([model, f"{loss:.6g}", *(f"{value:.0e}" if value else "0" for value in differences)])
        shares = (seconds / step_time(reports[variant]) for variant, seconds in when_empty.items())
        outside.append([model, *(f"{share:.0%}" for share in shares)])
    print_table("Peak memory, as a multiple of plain's", ["plain, MiB", *others], peaks)
    print_table("Final loss, and the relative difference from it", [PLAIN, *others], losses)
    print_table("Share of a step outside the kernels", [PLAIN, RUN, TUNE], outside)
    chosen = [
        [model, "; ".join(line for line in said if line.startswith(("chose", "dropped", "this")))]
        for model, (_, _, said) in results.items()
    ]
    print_table("The tuner", ["said"], chosen)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--original", metavar="PYTHON", help="an interpreter with TensorFlow 1.15")
    parser.add_argument("--models", nargs="+", choices=STEPS_PER_ROUND, default=list(STEPS_PER_ROUND))
    parser.add_argument("--rounds", type=int, default=25)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    results = {}
    for model in options.models:
        print(f"measuring {model}", file=sys.stderr)
        results[model] = measure(model, options.original, options.rounds)
    print_results(results)


if __name__ == "__main__":
    main()
