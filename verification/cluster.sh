#!/usr/bin/env bash
# Submits the command line in cluster mode to a standalone Spark master and worker, which it starts
# on 127.0.0.1 and stops again. The driver is then a guest in a JVM that Spark has started.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck source=config/find-jdk.sh
. "$root/config/find-jdk.sh"
find_jdk javac || exit 3
"$root/jointly" --build-spark
built=$root/target/launcher

work=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
cd "$work"

fail() {
  tail -n 30 ./*.log worker/*/stderr >&2 || true
  echo "cluster: $1" >&2
  exit 1
}

# A Spark installation, without Jointly's jar.
mkdir -p spark/jars
ln -s "$built"/spark/*.jar spark/jars
rm spark/jars/jointly-spark.jar
export JAVA_HOME=$jdk SPARK_HOME=$work/spark SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_DIRS=$work/scratch
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 XDG_CACHE_HOME=$work/cache
unset JOINTLY_BACKEND SPARK_CONF_DIR HADOOP_CONF_DIR YARN_CONF_DIR
spark=("$jdk/bin/java" -XX:TieredStopAtLevel=1 -Xmx512m -Dspark.master.rest.enabled=false
  -cp "$SPARK_HOME/jars/*")

# Prints the first match of a pattern in a log, once there is one.
await() {
  local tries
  for ((tries = 0; tries < 600; tries++)); do
    ! grep -m 1 -oE "$2" "$1" 2>/dev/null || return 0
    sleep 0.2
  done
  fail "$1 never said '$2'"
}

"${spark[@]}" org.apache.spark.deploy.master.Master --host 127.0.0.1 --port 0 --webui-port 0 \
  >master.log 2>&1 &
daemons+=($!)
master=$(await master.log 'spark://127\.0\.0\.1:[0-9]+')
"${spark[@]}" org.apache.spark.deploy.worker.Worker --host 127.0.0.1 --port 0 --webui-port 0 \
  --cores 2 --memory 2g --work-dir worker "$master" >worker.log 2>&1 &
daemons+=($!)

# Large enough that `auto` asks for vector code, which a driver's JVM was not started for.
echo "lattice: {family: bernoulli, rows: 18, cols: 40, alpha: -0.4, beta1: 0.3, beta2: 0.2}" >model.yaml
expected=$("$root/jointly" logz model.yaml | sed -n 1p)

# The master holds a driver until the worker has joined. Drivers are numbered from 0.
submit() {
  local number=$1 backend=$2 ending
  "${spark[@]}" org.apache.spark.deploy.SparkSubmit --master "$master" --deploy-mode cluster \
    --class dev.jointly.cli.Main --jars "$built/spark/jointly-spark.jar" \
    --driver-memory 512m --executor-memory 512m --conf spark.ui.enabled=false \
    "$built/jointly.jar" logz "$work/model.yaml" --backend "$backend" --max-memory 64m \
    >"submit-$number.log" 2>&1 &
  daemons+=($!)
  ending=$(await worker.log "Driver driver-[0-9]+-0*$number (exited|failed).*")
  [[ $ending == *"exited successfully" ]] || fail "$ending"
  grep -qxF "$expected" worker/driver-*"$number"/stdout || fail "$backend did not give $expected"
}

submit 0 spark
grep -q "Finished task" worker/app-*/*/stderr || fail "no executor finished a task"
submit 1 auto
echo "cluster: passed in $SECONDS s"
