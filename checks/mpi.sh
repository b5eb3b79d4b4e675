#!/usr/bin/env bash
# Two processes on this host train together, and must match one.
set -euo pipefail
cd "$(dirname "$0")/../examples/mpi"
source ../../checks/tools.sh
need_packages libopenmpi-dev openmpi-bin libclang-dev

cargo build -q --release --target-dir "$tools/target"
options=(--oversubscribe --mca btl self,vader)
[ "$(id -u)" != 0 ] || options+=(--allow-run-as-root)
mpirun "${options[@]}" -n 2 "$tools/target/release/data-parallel"
