"""What the two checks share. Their argument is the Rust program beside this file."""

import json
import subprocess
import sys

import numpy as np

PROGRAM = sys.argv[1]


def exported(folder):
    """Has the program write its models. Yields each one's path, inputs, outputs and activations."""
    subprocess.run([PROGRAM, "export", folder], check=True)
    for path in sorted(folder.glob("*.json")):
        case = json.loads(path.read_text())
        inputs = np.array(case["inputs"], np.float32 if path.stem.endswith("f32") else np.float64)
        yield path, inputs, np.array(case["outputs"]), case["activations"]


def error(found, expected):
    assert np.shape(found) == np.shape(expected)
    return np.max(np.abs(found - expected) / (1 + np.abs(expected)))
