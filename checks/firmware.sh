#!/usr/bin/env bash
# Builds examples/firmware for a Cortex-M0 and a Cortex-M4F, runs it under qemu, and compares its answers with the host's.
set -euo pipefail
cd "$(dirname "$0")/.."
source checks/tools.sh
export CARGO_TARGET_DIR=$tools/target-firmware
need_packages qemu-system-arm binutils-arm-none-eabi python3

run() {
    timeout 120 qemu-system-arm -machine "$machine" -nographic -monitor none -serial none \
        -semihosting-config enable=on,target=native -kernel "$@"
}

for chip in thumbv6m-none-eabi:microbit thumbv7em-none-eabihf:mps2-an386; do
    target=${chip%:*}
    machine=${chip#*:}
    use_bare_target "$target" core
    cargo build -q --release --manifest-path examples/firmware/Cargo.toml --target "$target" "${bare_flags[@]}"
    built=$CARGO_TARGET_DIR/$target/release
    for model in every_layer tilt sine; do
        if grep -q PANICKED "$built/$model"; then
            echo "$model on $target can panic" >&2
            exit 1
        fi
        echo "$model on $target:"
        answers=$(ls -t "$built"/build/firmware-*/out/$model.answers | head -1)
        run "$built/$model" | python3 checks/firmware/compare.py "$answers"
    done
done

# The stack pointer is logged before each instruction, so no stack goes unseen.
one_by_one=(-accel tcg,one-insn-per-tb=on)
qemu-system-arm -help | grep -q one-insn-per-tb || one_by_one=(-singlestep)
run "$built/sine" "${one_by_one[@]}" -d cpu,nochain -D "$built/sine.log" >/dev/null
pointers=$(grep -o 'R13=[0-9a-f]*' "$built/sine.log" | sort -u | cut -d= -f2)
stack=$((0x$(tail -1 <<<"$pointers") - 0x$(head -1 <<<"$pointers")))
read -r code data zeroed _ < <(arm-none-eabi-size "$built/sine" | tail -1)
flash=$((code + data))
ram=$((data + zeroed + stack))
echo "flash $flash bytes, RAM $ram bytes"
[ "$flash" -le 8192 ] && [ "$ram" -le 512 ]
