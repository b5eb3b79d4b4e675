#!/usr/bin/env bash
# Builds mlp without std. Arguments go to cargo.
set -euo pipefail
cd "$(dirname "$0")/.."
source checks/tools.sh

# A second panic handler is an error if any dependency links std.
mkdir -p "$tools/probe/src"
cat > "$tools/probe/Cargo.toml" <<TOML
[workspace]
[package]
name = "probe"
edition = "2024"
[dependencies]
mlp = { path = "$PWD/mlp", default-features = false, features = ["bytes", "onnx"] }
TOML
echo '#![no_std] pub use mlp; #[panic_handler] fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }' > "$tools/probe/src/lib.rs"
cp Cargo.lock "$tools/probe"
cargo build -q --manifest-path "$tools/probe/Cargo.toml" "$@"
echo "mlp builds without std, and no dependency links it"
