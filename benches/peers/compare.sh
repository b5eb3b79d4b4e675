#!/usr/bin/env bash
# Sets up and runs the whole comparison. Arguments go to run.py.
set -euo pipefail
cd "$(dirname "$0")"
./setup.sh
./run.py "$@"
./report.py
