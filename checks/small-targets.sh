#!/usr/bin/env bash
# mlp without std, as WebAssembly under Node, and its tests on 64-bit Arm under qemu.
set -euo pipefail
cd "$(dirname "$0")/.."
source checks/tools.sh
export CARGO_TARGET_DIR=$tools/target-cross
command -v node >/dev/null || need_packages nodejs
need_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
use_rust_target wasm32-unknown-unknown
use_rust_target aarch64-unknown-linux-gnu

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
cargo check -q --manifest-path "$tools/probe/Cargo.toml" --target wasm32-unknown-unknown
echo "no dependency links std"

for simd in -simd128 +simd128; do
    RUSTFLAGS="-C target-feature=$simd" cargo build -q --release --manifest-path checks/wasm/Cargo.toml --target wasm32-unknown-unknown
    node -e 'WebAssembly.instantiate(fs.readFileSync(process.argv[1])).then(it => process.exit(it.instance.exports.main(0, 0)))' \
        "$CARGO_TARGET_DIR/wasm32-unknown-unknown/release/without-std.wasm"
    echo "wasm32 $simd: trains and predicts under Node $(node --version)"
done

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu"
cargo test -q --release --tests -p mlp -p mlp-optim --target aarch64-unknown-linux-gnu
echo "aarch64: the tests pass, with the same pinned hashes"
