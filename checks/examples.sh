#!/usr/bin/env bash
# Runs the examples that need no download, and holds them to what the README promises.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build -q --locked --examples
source checks/tools.sh
command -v strace >/dev/null || need_packages strace
root=$PWD
PATH=$(realpath "${CARGO_TARGET_DIR:-target}")/debug/examples:$PATH
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

# Runs an example, one of whose lines must match.
expect() {
    "${@:2}" > output
    grep -E "$1" output | sed -n "1s/^/$2: /p" | grep . || { cat output; echo "$2: no line matches $1"; exit 1; }
}
expect '^test accuracy 0\.9(7[5-9]|[89])' digits
# Saving syncs the folder too.
expect "^fsync\([0-9]+<$(pwd -P)>" bash -c 'strace -y -e trace=fsync digits 2>&1'
expect '^XOR +2-4-1 .* 4 of 4' logic_gates
expect '^test accuracy (0\.9[5-9]|1)' circle
expect '^test accuracy (0\.9[5-9]|1)' spiral
expect '^4 of 4 checks passed' model_check
expect '^[45] of 5 findings reproduced' report_1995
expect '^26 of 26 symbols' symbols "$root/neural95/sets/57_26.NFS"
expect '^The smallest size that succeeded' size_search
expect 'stays up for (49[5-9]|500)' neuroevolution
expect '^test accuracy 0\.9' fine_tune
expect '^the pendulum swings up' ppo
expect '^relative error [0-9.]+e-[7-9] in' poisson
expect '^relative error [0-9.]+e-[2-9] in' burgers --broyden 300 --levenberg-marquardt 1
expect '^diffusivity 0\.0(7[7-9]|8[0-2])' inverse
expect '^with the Greeks +[0-9.]+e-4' greeks
expect '^at  0\.0: +-?0\.0. ± 0\.2' own_loss_and_optimizer

# A model serves another process, with other delimiters and a class name that is a formula.
sed 's/^Adelie/=1+1/' "$root/examples/data/penguins.csv" > penguins.csv
expect '^accuracy (0\.9[7-9]|1)' train penguins.csv --target species --model penguins.safetensors --plot losses.svg
tr ',.' ';,' < penguins.csv > european.csv
expect "^'=1\+1,(0\.9|1)" predict penguins.safetensors european.csv
predict penguins.safetensors penguins.csv | cmp - output
[ "$(wc -l < output)" = 345 ]
