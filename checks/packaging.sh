#!/usr/bin/env bash
# Each feature alone, the footprint, the packages, use from outside, and the oldest supported Rust.
set -euo pipefail
cd "$(dirname "$0")/.."
source checks/tools.sh
root=$PWD
crates=(mlp-simd mlp-optim mlp mlp-data mlp-check neural95)
export CARGO_TARGET_DIR=$tools/target

for features in mlp-simd:{,std,threads,vectors} mlp-optim:{,std,serde,threads} mlp:{,std,serde,bytes,files,threads,onnx,tables} mlp-check:{,proptest} mlp-data:{,tables,idx} neural95:; do
    cargo clippy -q -p "${features%:*}" --no-default-features --features "${features#*:}" -- -D warnings
done
echo "each feature builds alone"

count() { cargo tree -q -p mlp -e normal,build --prefix none "$@" | awk '{ print $1, $2 }' | sort -u | wc -l; }
echo "mlp is $(count) crates with its default features, and $(count --no-default-features) without"
[ "$(count)" -le 50 ]
[ "$(count --no-default-features)" -le 25 ]

# A new folder each time: for one that it has seen, cargo checks against the siblings that it unpacked then.
unpacked=$(mktemp -d)
cargo package -q --allow-dirty --target-dir "$unpacked/target" "${crates[@]/#/--package=}"
echo "all crates are packaged"

# Trains a network in a new crate with these dependencies.
try_from_outside() {
    local project
    project=$(mktemp -d)
    mkdir "$project/src"
    printf '[package]\nname = "user"\nedition = "2024"\n%s\n' "$1" > "$project/Cargo.toml"
    echo 'fn main() { mlp_check::assert_xor::<f32>(); }' > "$project/src/main.rs"
    (cd "$project" && cargo run -q)
    rm -r "$project"
}
patches=
for crate in "${crates[@]}"; do
    tar -xzf "$unpacked/target/package/$crate"-[0-9]*.crate -C "$unpacked"
    patches+="$crate = { path = \"$(echo "$unpacked/$crate"-[0-9]*)\" }"$'\n'
done
try_from_outside "[dependencies]"$'\n'"$(printf '%s = "0.1"\n' "${crates[@]}")"$'\n[patch.crates-io]\n'"$patches"
rm -r "$unpacked"
try_from_outside "[dependencies]"$'\n'"$(printf "%s = { git = \"file://$root\" }\n" "${crates[@]}")"
echo "a new crate trains a network from the packages, and from the last commit by its git URL"

oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
use_rust_version "$oldest"
cargo --version | grep -F " $oldest."
CARGO_TARGET_DIR=$tools/target-oldest cargo test -q --all-features --tests "${crates[@]/#/--package=}"
echo "the tests pass on Rust $oldest"
