#!/usr/bin/env python3
"""Prints mlp against the best peer of each cell, from what run.py wrote, and draws the chart."""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean

from run import HERE, HOME, OURS, text

WORKLOADS = {spec["name"]: spec for spec in json.loads((HERE / "workloads.json").read_text())}
TABLES = [
    ("train", 1, "Training on one core, samples a second"),
    ("train", 2, "Training on two cores, samples a second"),
    ("infer1", 1, "One prediction, ns"),
    ("infer", 1, "Batch prediction on one core, samples a second"),
    ("infer", 2, "Batch prediction on two cores, samples a second"),
]


def operations(sizes, mode):
    """For one sample: 2 for each weight in each product, less the first layer's input gradient."""
    weights = [a * b for a, b in zip(sizes, sizes[1:])]
    return 2 * (3 * sum(weights) - weights[0] if mode == "train" else sum(weights))


def table(lines, peaks, mode, threads):
    """Prints one table, and returns its ratios. On two cores a peer counts with its better number of threads."""
    speed = (lambda line: 1 / line["value"]) if mode == "infer1" else (lambda line: line["value"])
    rows, apart, ratios = [], [], {}
    for name, spec in WORKLOADS.items():
        cell = [line for line in lines if (line["workload"], line["mode"]) == (name, mode)]
        ours = [line for line in cell if (line["peer"], line["threads"]) == ("mlp", threads)]
        peers = [line for line in cell if line["peer"] not in OURS and line["threads"] <= threads]
        if ours and peers:
            best = max(peers, key=speed)
            ratio = speed(ours[0]) / speed(best)
            share = ours[0]["value"] * operations(spec["sizes"], mode) / peaks[spec["dtype"]] / threads
            share = "" if mode == "infer1" else f" {share:.0%} |"
            row = f"| {name} | {text(ours[0])} | {best['peer']} | {text(best)} | {ratio:.2f} |{share}"
            if "blocks" in spec:  # fewer peers run it, so it stays out of the mean
                apart.append(row)
            else:
                rows.append(row)
                ratios[name] = ratio
    if rows or apart:
        title, rule, gap = ("", "", "") if mode == "infer1" else (" of peak |", " --: |", " |")
        print(f"| workload | mlp | best peer | | ratio |{title}\n| --- | --: | --- | --: | --: |{rule}")
        mean = [f"| geometric mean | | | | **{geometric_mean(ratios.values()):.2f}** |{gap}"] if ratios else []
        print(*rows, *mean, *apart, sep="\n")
    return ratios


def chart(panels):
    parts = []
    for panel, (title, ratios) in enumerate(panels):
        left, scale = 70 + 300 * panel, 180 / max([1, *ratios.values()])
        parts.append(f'<text x="{left - 60}" y="20" font-weight="bold">{title}</text>')
        for row, (name, ratio) in enumerate(ratios.items()):
            top, colour = 34 + 24 * row, "#0072b2" if ratio >= 1 else "#d55e00"
            parts.append(f'<text x="{left - 6}" y="{top + 13}" text-anchor="end">{name}</text>')
            parts.append(f'<rect x="{left}" y="{top}" width="{ratio * scale:.0f}" height="17" fill="{colour}"/>')
            parts.append(f'<text x="{left + ratio * scale + 6:.0f}" y="{top + 13}">{ratio:.1f} ×</text>')
        parts.append(f'<path d="M{left + scale:.0f} 30v200" stroke="black" stroke-dasharray="3"/>')
        parts.append(f'<text x="{left + scale:.0f}" y="245" text-anchor="middle">best peer</text>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 910 255" font-family="sans-serif" font-size="13">'
    return "\n".join([head, '<rect width="910" height="255" fill="white"/>', *parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=HOME / "results.jsonl")
    parser.add_argument("--chart", type=Path, default=HOME / "benchmarks.svg")
    args = parser.parse_args()
    peaks, *lines = map(json.loads, args.results.read_text().splitlines())
    lines = [line for line in lines if "value" in line and "error" not in line]
    print(f"One core's peak: {peaks['f32'] / 1e9:.0f} GFLOP/s in f32, and {peaks['f64'] / 1e9:.0f} in f64.")
    ratios = []
    for mode, threads, title in TABLES:
        print(f"\n### {title}\n")
        ratios.append(table(lines, peaks, mode, threads))
    args.chart.write_text(chart(zip(["Training, one core", "Training, two cores", "One prediction"], ratios)))


if __name__ == "__main__":
    main()
