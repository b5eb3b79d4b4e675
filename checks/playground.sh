#!/usr/bin/env bash
# The playground as a page in Chromium: touch, zoom and each failure's message. It leaves screenshots to look at.
set -euo pipefail
cd "$(dirname "$0")/.."
source checks/tools.sh
need_packages chromium
need_python_packages playwright
examples/playground/build-web.sh >/dev/null
"$python" -B checks/playground/in_chromium.py examples/playground/target/web "$tools/screenshots"
