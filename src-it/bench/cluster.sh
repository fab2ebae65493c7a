#!/usr/bin/env bash
# Floods three gateways that share a redis-server at 2.5 times their providers' quota, and prints a Markdown table.
# Everything stays on loopback. It takes about three minutes, and needs redis-server on the PATH.
#
#   RUN_SECONDS   the length of each flood; 40 by default
#   ONLY          a regular expression that picks rows by name
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
out=$root/src-it/target/cluster
jar=$root/gateway-server/target/headgate.jar

"$root/headgate" --version
rm -rf "$out"
mkdir -p "$out/classes"
javac -cp "$jar" -d "$out/classes" "$root"/src-it/src/test/java/io/headgate/it/bench/*.java
exec java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dheadgate.root="$root" \
  -cp "$jar:$out/classes" io.headgate.it.bench.ClusterBenchmark "$out"
