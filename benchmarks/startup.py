"""Time from launch to the first `tools/list` over stdio, beside the reference server mcp-server-fetch.

    python benchmarks/startup.py [--peer PATH/TO/mcp-server-fetch] [--ours PATH/TO/markfetch] [--runs 9]

Without --peer, mcp-server-fetch is installed in a temporary environment of its own. Each server is launched once to
warm the bytecode and file caches, then the two take turns. A run sends `initialize` and `tools/list` as raw JSON-RPC
and stops the clock at the second answer; CPU time and memory are the server's at that moment. Nothing is fetched.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil
from launching import OURS, install_peer

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    tools: int


def launch(command: list[str]) -> Run:
    environ = {name: value for name, value in os.environ.items() if name not in ("PORT", "PYTHONDONTWRITEBYTECODE")}
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environ) as server:
        requests, answers = server.stdin, server.stdout
        assert requests and answers

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=requests, flush=True)

        send(id=1, method="initialize", params=HELLO)
        answers.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        tools = json.loads(answers.readline())["result"]["tools"]
        seconds, process = time.perf_counter() - started, psutil.Process(server.pid)
        return Run(seconds, sum(process.cpu_times()[:2]), process.memory_info().rss / 1e6, len(tools))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer")
    parser.add_argument("--ours")
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "markfetch": [arguments.ours] if arguments.ours else OURS,
            "mcp-server-fetch": [arguments.peer or install_peer(Path(folder))],
        }
        rounds = [[launch(command) for command in commands.values()] for _ in range(arguments.runs + 1)][1:]
    medians = [Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
    print(f"| Median of {arguments.runs} | Seconds | CPU seconds | Memory, MB | Tools |\n|---|---|---|---|---|")
    for name, run in zip(commands, medians, strict=True):
        print(f"| {name} | {run.seconds:.2f} | {run.cpu_seconds:.2f} | {run.megabytes:.0f} | {run.tools:.0f} |")
    ours, peer = medians
    print(f"| Ratio | {' | '.join(f'{a / b:.2f}' for a, b in zip(ours[:3], peer[:3], strict=True))} | |")


if __name__ == "__main__":
    main()
