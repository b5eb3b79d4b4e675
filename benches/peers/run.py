#!/usr/bin/env python3
"""Times mlp and its peers, one process for each cell; writes JSON lines and prints markdown tables.

Run setup.sh first. To add a peer, give PEERS a command that takes
FILE WORKLOAD MODE THREADS SECONDS and prints one JSON line like the others.
"""

import argparse
import itertools
import json
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOME = Path(os.environ.get("PEERS_HOME") or Path(os.environ.get("TMPDIR") or "/tmp") / "peers")


def python(name):
    return [HOME / "venv/bin/python", HERE / f"python/peer_{name}.py"]


def rust(name):
    return [HOME / f"rust/target/release/peer-{name}"]


PEERS = {
    "mlp": [HOME / "mlp/release/peer-mlp"],
    "neural95": [HOME / "mlp/release/peer-neural95"],
    "torch": python("torch"),
    "torch-compile": python("torch_compile"),
    "jax": python("jax"),
    "sklearn": python("sklearn"),
    "onnxruntime": python("onnxruntime"),
    "candle": rust("candle"),
    "burn": rust("burn"),
    "dfdx": rust("dfdx"),
    "fann": rust("fann"),
}
OURS = ("mlp", "neural95")
UNITS = {"train": "samples/s", "infer1": "ns per call", "infer": "samples/s"}


def environment(peer, threads):
    env = dict(os.environ)
    for pool in ("OMP", "MKL", "OPENBLAS", "RAYON", "CANDLE"):
        env[f"{pool}_NUM_THREADS"] = str(threads)
    env.update(
        JAX_PLATFORMS="cpu",
        TORCHINDUCTOR_CACHE_DIR=str(HOME / "inductor"),
        PYTHONPYCACHEPREFIX=str(HOME / "pycache"),
        # glibc keeps freed memory, so that large temporaries cause no page faults.
        MALLOC_MMAP_MAX_="0",
        MALLOC_TRIM_THRESHOLD_=str(2**32),
    )
    if peer == "sklearn":  # lets OpenBLAS choose its kernel; the peer reports which
        env.pop("OPENBLAS_CORETYPE", None)
        env.pop("OPENBLAS_L2_SIZE", None)
    return env


def run_cell(peer, file, workload, mode, threads, seconds):
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[-threads:]))
    command = ["taskset", "-c", cpus, *PEERS[peer], file, workload, mode, str(threads), str(seconds)]
    done = subprocess.run(command, env=environment(peer, threads), capture_output=True, text=True)
    if done.returncode != 0:
        error = f"exit {done.returncode}: {done.stderr.strip()[-2000:]}"
        return dict(peer=peer, workload=workload, mode=mode, threads=threads, error=error)
    line = json.loads(done.stdout.splitlines()[-1])
    after = line.get("loss_after", -math.inf)  # the Rust peers print NaN as null
    if "value" in line and (after is None or not after < line["loss_before"]):
        line["error"] = "the loss did not fall"
    return line


def check_same_model(line, first_losses):
    """All peers start from the same data and weights, so from the same loss."""
    if "loss_before" in line:
        expected = first_losses.setdefault(line["workload"], line["loss_before"])
        if not math.isclose(line["loss_before"], expected, rel_tol=1e-4):
            line["error"] = f"loss_before differs from the first peer's, {expected}"


def repeat_the_contest(cell, mode, time, rounds):
    """A machine's speed drifts, so mlp and the cell's best peer take turns again, and each keeps its median."""
    timed = [line for line in cell if "value" in line and "error" not in line]
    peers = sorted((line for line in timed if line["peer"] not in OURS), key=lambda line: line["value"])
    contest = [line for line in timed if line["peer"] == "mlp"] + (peers[:1] if mode == "infer1" else peers[-1:])
    later = [[time(line["peer"])["value"] for line in contest] for _ in range(rounds - 1)]
    for index, line in enumerate(contest):
        line["value"] = statistics.median([line["value"], *(values[index] for values in later)])


def text(line):
    if "error" in line:
        return "FAILED"
    if "skipped" in line:
        return "-"
    value = line["value"]
    scale, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{value / scale:.4g}{suffix}"


def print_table(lines, mode, threads, peers):
    print(f"\n### {mode}, {threads} thread(s), {UNITS[mode]}\n")
    print("| workload |", " | ".join(peers), "| best |")
    print("|---|" + "--:|" * len(peers) + "---|")
    lines = [line for line in lines if (line["mode"], line["threads"]) == (mode, threads)]
    for workload, row in itertools.groupby(lines, lambda line: line["workload"]):
        row = list(row)
        timed = [line for line in row if "value" in line and "error" not in line]
        best = (min if mode == "infer1" else max)(timed, key=lambda line: line["value"], default=None)
        winner = f"**{best['peer']}** {text(best)}" if best else "-"
        print(f"| {workload} |", " | ".join(map(text, row)), f"| {winner} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--workloads", nargs="+", help="default: all in the file")
    parser.add_argument("--modes", nargs="+", choices=UNITS, default=list(UNITS))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--seconds", type=float, default=2, help="timed seconds for each cell")
    parser.add_argument("--rounds", type=int, default=3, help="timings of mlp and of each cell's best peer")
    parser.add_argument("--file", type=Path, default=HERE / "workloads.json", help="the workloads")
    parser.add_argument("--out", type=Path, default=HOME / "results.jsonl", help="for report.py")
    args = parser.parse_args()

    specs = {spec["name"]: spec for spec in json.loads(args.file.read_text())}
    workloads = args.workloads or list(specs)
    if unknown := set(workloads) - set(specs):
        parser.error(f"unknown workloads: {', '.join(unknown)}")
    if any(specs[name]["rows"] % specs[name]["batch"] for name in workloads):
        parser.error("a workload's rows must be a multiple of its batch")
    if not all(1 <= threads <= len(os.sched_getaffinity(0)) for threads in args.threads):
        parser.error("--threads must be between 1 and the number of CPUs")

    # Single predictions are compared on one core.
    tables = [pair for pair in itertools.product(args.modes, args.threads) if pair[0] != "infer1" or pair[1] == 1]
    lines, first_losses = [], {}
    with args.out.open("w") as out:
        print(subprocess.check_output(HOME / "mlp/release/peer-peak", text=True), end="", file=out)
        for (mode, threads), workload in itertools.product(tables, workloads):
            time = lambda peer: run_cell(peer, args.file, workload, mode, threads, args.seconds)
            cell = [time(peer) for peer in args.peers]
            for line in cell:
                check_same_model(line, first_losses)
            repeat_the_contest(cell, mode, time, args.rounds)
            lines += cell
            for line in cell:
                print(json.dumps(line), file=out, flush=True)
                note = line.get("error") or line.get("skipped") or line.get("variant", "")
                print(mode, threads, workload, line["peer"], text(line), note, file=sys.stderr)
    for mode, threads in tables:
        print_table(lines, mode, threads, args.peers)
    sys.exit(any("error" in line for line in lines))


if __name__ == "__main__":
    main()
