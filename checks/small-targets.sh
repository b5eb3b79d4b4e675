#!/usr/bin/env bash
# mlp without std, also for a kernel, as WebAssembly under Node, and its tests on 64-bit Arm under qemu.
set -euo pipefail
cd "$(dirname "$0")/.."
source checks/tools.sh
export CARGO_TARGET_DIR=$tools/target-cross
command -v node >/dev/null || need_packages nodejs
need_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
(use_bare_target x86_64-unknown-none core,alloc && checks/no-std.sh --target x86_64-unknown-none "${bare_flags[@]}")

use_rust_target wasm32-unknown-unknown
use_rust_target aarch64-unknown-linux-gnu

checks/no-std.sh --target wasm32-unknown-unknown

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
