#!/usr/bin/env bash
# Exported files in ONNX Runtime.
set -euo pipefail
cd "$(dirname "$0")"
source tools.sh

need_python_packages numpy onnx onnxruntime
cargo build -q --release --manifest-path interop/Cargo.toml --target-dir "$tools/target"
"$python" -B interop/in_onnx_runtime.py "$tools/target/release/interop"
