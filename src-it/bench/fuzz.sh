#!/usr/bin/env bash
# Runs each parser's fuzz target under Jazzer, and fails if any finds an input on which it disagrees with its oracle.
# Usage: fuzz.sh [SECONDS_EACH [PATTERN]], where PATTERN picks targets by name.
# The corpus, the logs and any failing input stay in src-it/target/fuzz, so a later run goes on from there.
set -euo pipefail
# shellcheck source=build.sh
source "$(dirname "$0")/build.sh"
seconds=${1:-60} pattern=${2:-.}
jazzer_version=0.30.0
product='io.headgate.core.**:io.headgate.server.**:io.headgate.sim.trace.**'
work=$root/src-it/target/fuzz

for artifact in jazzer jazzer-api; do
  mvn --batch-mode --quiet --file "$root/pom.xml" --non-recursive dependency:copy \
    -Dartifact=com.code-intelligence:$artifact:$jazzer_version -DoutputDirectory="$work"
  classpath=$work/$artifact-$jazzer_version.jar:$classpath
done

cd "$work"
java -cp "$classpath" io.headgate.it.fuzz.Seeds corpus
status=0
for corpus in corpus/*; do
  target=${corpus#corpus/}
  [[ $target =~ $pattern ]] || continue
  if java -cp "$classpath" com.code_intelligence.jazzer.Jazzer --target_class="io.headgate.it.fuzz.$target" \
    --instrumentation_includes="$product" --custom_hook_includes="$product" \
    -max_total_time="$seconds" -max_len=2048 -timeout=20 -artifact_prefix="$target-" "$corpus" >"$target.log" 2>&1; then
    echo "$target: $(grep '^Done ' "$target.log")"
  else
    echo "$target: FAILED; see $work/$target.log"
    status=1
  fi
done
exit $status
