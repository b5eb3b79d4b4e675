#!/usr/bin/env bash
# Plants a seeded sample of faults outside the kernels, and counts those that the tests catch.
# Arguments: the seed, and the size of the sample. About one in ten does not compile, and does not count.
# cargo-mutants adds every "delete field" mutant, whatever the filter says.
set -euo pipefail
cd "$(dirname "$0")/.."
source checks/tools.sh
export PATH=$tools/bin:$PATH
cargo mutants --version >/dev/null 2>&1 || cargo install -q --locked --root "$tools" cargo-mutants

options=(--all-features --exclude 'mlp/src/engine/kernels/**' --exclude 'mlp-simd/src/vectors/**')
options+=(--package={mlp,mlp-simd,mlp-optim,mlp-data,mlp-check,neural95})
sample='
import random, re, sys
names = sorted(sys.stdin.read().splitlines())
for name in random.Random(int(sys.argv[1])).sample(names, int(sys.argv[2])):
    print("--re=^" + re.sub(r"([^\w :/<>,=!%\"@;\x27])", r"\\\1", name) + "$")
'
mapfile -t chosen < <(cargo mutants --list "${options[@]}" | python3 -c "$sample" "${1:-0}" "${2:-180}")
run() { cargo mutants "${options[@]}" "${chosen[@]}" --output "$tools" --cargo-arg=--tests "$@"; }
# Each crate's own tests come first, because they are quick to build. What they miss meets those of all crates.
run || run --iterate --test-workspace=true
