#!/usr/bin/env bash
# Builds the playground as a static page, in target/web.
set -euo pipefail
cd "$(dirname "$0")"
source ../../checks/tools.sh

# The tool must be of the same version as the crate.
version=$(cargo pkgid wasm-bindgen | sed 's/.*@//')
bindgen=$tools/wasm-bindgen-$version
[ -x "$bindgen/bin/wasm-bindgen" ] || cargo install --locked --debug --root "$bindgen" --bin wasm-bindgen "wasm-bindgen-cli@$version"

use_rust_target wasm32-unknown-unknown
RUSTFLAGS="-C target-feature=+simd128" cargo build --locked --release --target wasm32-unknown-unknown --target-dir target
"$bindgen/bin/wasm-bindgen" --target web --no-typescript --remove-name-section --out-dir target/web \
    target/wasm32-unknown-unknown/release/playground.wasm
cp web/index.html target/web/
echo "Built. Serve it with any web server, such as: python3 -m http.server --directory $PWD/target/web"
