#!/usr/bin/env bash
# Training on derivatives, beside tuned JAX on the same core: one gradient, and then the error against time.
# It needs the Python that setup.sh installs, and takes about five minutes.
set -euo pipefail
cd "$(dirname "$0")/../.."
cargo build -q --release --example poisson --example burgers
cargo bench -q --bench derivatives --no-run
examples=$(realpath "${CARGO_TARGET_DIR:-target}")/release/examples
peer=$PWD/benches/peers/python/derivatives_jax.py
taskset -cp "$(($(nproc) - 1))" $$ >/dev/null

run_peer() {
    echo "JAX: $*"
    "${PEERS_HOME:-${TMPDIR:-/tmp}/peers}/venv/bin/python" -W ignore "$peer" "$@"
}
cargo bench -q --bench derivatives
run_peer gradient

cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
"$examples/poisson"
run_peer poisson lm 4
"$examples/burgers"
"$examples/burgers" --broyden 3000 --levenberg-marquardt 0
run_peer burgers ssbroyden 120
