#!/usr/bin/env bash
# Has PyTorch write the fixtures in mlp/tests/fixtures again, and the model of the example `fine_tune`.
set -euo pipefail
cd "$(dirname "$0")"
source tools.sh

need_python_packages numpy packaging safetensors stable-baselines3 torch
"$python" -B interop/write_fixtures.py ../mlp/tests/fixtures/pytorch ../examples/data
"$python" -B interop/write_derivatives.py ../mlp/tests/fixtures/derivatives.json
