#!/usr/bin/env bash
# Files to and from PyTorch.
set -euo pipefail
cd "$(dirname "$0")"
source tools.sh

need_python_packages numpy packaging safetensors torch
cargo build -q --release --manifest-path interop/Cargo.toml --target-dir "$tools/target"
"$python" -B interop/in_pytorch.py "$tools/target/release/interop"
