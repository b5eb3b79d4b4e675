# Installs what the checks need. Meant to be sourced.

tools=${MLP_TOOLS:-${TMPDIR:-/tmp}/mlp-checks}
mkdir -p "$tools"

# Debian packages.
need_packages() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    local sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo apt-get install -y -qq "$@" >/dev/null
}

# Packages from PyPI, for the interpreter in $python.
python=$tools/python/bin/python
need_python_packages() {
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    "$python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$tools/python"
    "$python" -m pip install -q --disable-pip-version-check --no-compile "$@"
}

# Where rustup is missing or offline, conda-forge has the same compilers. Takes a version and more packages.
use_conda_rust() {
    local prefix=$tools/rust-$1
    command -v micromamba >/dev/null || { echo "This needs rustup, or else micromamba." >&2; return 1; }
    [ -x "$prefix/bin/cargo" ] || micromamba create -q -y -p "$prefix" -c conda-forge "rust=$1" "${@:2}" >/dev/null
    export PATH=$prefix/bin:$PATH
}

# A version for which conda-forge has all of these. Each is pinned, or an older one that does not fit may be taken.
use_cross_rust() {
    use_conda_rust 1.94 rust-{src,std-wasm32-unknown-unknown,std-aarch64-unknown-linux-gnu}=1.94
}

# Makes cargo able to build for a target.
use_rust_target() {
    [ -d "$(rustc --print target-libdir --target "$1")" ] || rustup target add "$1" 2>/dev/null || use_cross_rust
}

# The same for a target without an operating system, given the parts of the standard library that it needs. Where
# rustup has no such target, they are built from their sources, by the flags that this leaves in $bare_flags.
use_bare_target() {
    bare_flags=()
    [ -d "$(rustc --print target-libdir --target "$1")" ] || rustup target add "$1" 2>/dev/null || {
        use_cross_rust
        export RUSTC_BOOTSTRAP=1
        bare_flags=("-Zbuild-std=$2")
    }
}

# Makes cargo that of one version of Rust.
use_rust_version() {
    if rustup toolchain install --profile minimal --no-self-update "$1" >/dev/null 2>&1; then
        export RUSTUP_TOOLCHAIN=$1
    else
        use_conda_rust "$1"
    fi
}
