"""Runs mlp's exported files in ONNX Runtime."""

import tempfile
from pathlib import Path

import onnx
import onnxruntime

from exports import error, exported

errors = []
with tempfile.TemporaryDirectory() as folder:
    for path, inputs, outputs, _ in exported(Path(folder)):
        onnx.checker.check_model(path.with_suffix(".onnx"), full_check=True)
        session = onnxruntime.InferenceSession(path.with_suffix(".onnx"))
        for rows in (1, len(inputs)):
            errors.append(error(session.run(["output"], {"input": inputs[:rows]})[0], outputs[:rows]))
            assert errors[-1] < 1e-5, (path.name, errors[-1])
assert len(errors) == 72
print(f"ONNX Runtime {onnxruntime.__version__}: 36 models agree within {max(errors):.1e}")
