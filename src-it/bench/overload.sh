#!/usr/bin/env bash
# Ten times overload, large prompts included, on a gateway that the launcher sizes for 512 MB. Prints Markdown tables,
# and fails if resident memory passes 512 MB, the heap keeps growing, or any call, health check, scrape or admin request
# goes unanswered.
# Usage: overload.sh [SECONDS]. Needs Linux. Everything stays on loopback.
set -euo pipefail
# shellcheck source=build.sh
source "$(dirname "$0")/build.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ulimit -n "$(ulimit -Hn)"
"$root/headgate" --version >/dev/null
java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xss256k -cp "$classpath" \
  io.headgate.it.overload.OverloadBench "$root/headgate" "$work" "${1:-600}"
