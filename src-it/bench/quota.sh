#!/usr/bin/env bash
# Floods Headgate, nginx, Portkey and LiteLLM in turn at 2.5 times their providers' quota, then runs Headgate against
# nginx's limit_req and limit_conn. Everything stays on loopback. It takes about seven minutes.
#
# Usage: src-it/bench/quota.sh [TRACE_FOLDER]
#
# TRACE_FOLDER holds *conv*.csv and *code*.csv from the Azure LLM inference traces, whose rows give the calls' sizes.
# Without it, sizes come from distributions fitted to them. Results go to src-it/target/quota/quota.{md,svg}.
#
#   NGINX, PORTKEY, LITELLM   absolute paths of the programs; by default nginx, gateway and litellm on the PATH.
#                             One that cannot be started is left out, with a message.
#   RUN_SECONDS               the length of each flood; 40 by default
#   ONLY                      a regular expression that picks runs by name
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
out=$root/src-it/target/quota
jar=$root/gateway-server/target/headgate.jar

"$root/headgate" --version
rm -rf "$out"
mkdir -p "$out/classes"
javac -cp "$jar" -d "$out/classes" "$root"/src-it/src/test/java/io/headgate/it/bench/*.java
PATH=$PATH:/usr/sbin exec java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dheadgate.root="$root" \
  -cp "$jar:$out/classes" io.headgate.it.bench.QuotaBenchmark "$out" "$@"
