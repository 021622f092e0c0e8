"""Starts a parameter server and two workers on this machine. One worker is killed on the way, and restarted.

TensorFlow's servers have no authentication and listen on every interface. On Linux, this keeps them private:

    unshare -rn sh -c 'ip link set lo up && python examples/parameter_server/launch.py'
"""

import contextlib
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import List

PATIENCE_SECONDS = 240


def free_addresses(count: int) -> List[str]:
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [f"127.0.0.1:{each.getsockname()[1]}" for each in sockets]


def main() -> int:
    server, *workers = free_addresses(3)
    environment = {"TF_CPP_MIN_LOG_LEVEL": "2", **os.environ, "no_proxy": "127.0.0.1"}
    with contextlib.ExitStack() as stack:

        def start(*task: str) -> "subprocess.Popen[bytes]":
            script = str(Path(__file__).with_name("task.py"))
            command = [sys.executable, script, *task, "--ps", server, "--workers", *workers]
            process = stack.enter_context(subprocess.Popen(command, env=environment))
            stack.callback(process.kill)
            return process

        start("ps", "0")
        chief = start("worker", "0")
        status = start("worker", "1", "--die-at", "5").wait(PATIENCE_SECONDS)
        print(f"worker 1 ended with status {status}; starting it again", flush=True)
        return start("worker", "1").wait(PATIENCE_SECONDS) or chief.wait(PATIENCE_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
