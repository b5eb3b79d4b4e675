#!/usr/bin/env bash
# Files to and from PyTorch, and to ONNX Runtime.
set -euo pipefail
cd "$(dirname "$0")"
source tools.sh

[ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install -q --no-compile numpy onnx onnxruntime packaging safetensors torch
cargo build -q --release --manifest-path interop/Cargo.toml --target-dir "$tools/target"
"$tools/python/bin/python" interop/pytorch_and_onnx.py "$tools/target/release/interop"
