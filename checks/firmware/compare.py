"""Holds the numbers that a chip has printed to the host's, which are in the file named, within 1e-5."""

import json
import re
import sys
from pathlib import Path

expected = json.loads(Path(sys.argv[1]).read_text())
lines = sys.stdin.read().splitlines()
assert len(lines) == len(expected), f"{len(expected)} lines were expected, got {lines}"
for line, answers in zip(lines, expected):
    found = [float(number) for number in re.findall(r"[+-]\d\.\d+", line)]
    print("   ", line)
    assert len(found) == len(answers) and all(abs(a - b) <= 1e-5 for a, b in zip(found, answers)), f"the host has {answers}"
