# Builds the jar and the test classes, and sets root and classpath for the script that sources it.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
(cd "$root" && mvn --batch-mode --quiet -Dquick -DskipTests -pl src-it -am package dependency:build-classpath \
  -Dmdep.outputFile=target/classpath) >&2
classpath=$root/src-it/target/test-classes:$(cat "$root/src-it/target/classpath")
