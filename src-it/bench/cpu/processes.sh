# Starts and stops what cpu.sh measures. The proxy under test has one core; the load and the upstream share the other.
proxy_core=0
load_core=1
gateway='' holder='' peer='' redis='' nginx_masters=()
work=$(mktemp -d)
chmod 755 "$work"
ulimit -n "$(ulimit -Hn)"
# A stream takes two of the gateway's file descriptors.
open_streams=$(($(ulimit -n) >= 20200 ? 10000 : $(ulimit -n) / 2 - 100))

stop() {
  for pid in "$@"; do
    kill "$pid" 2>/dev/null && wait "$pid" 2>/dev/null || true
  done
}
trap 'stop $holder $gateway $peer $redis "${nginx_masters[@]}"; rm -rf "$work"' EXIT

await_url() {
  for _ in $(seq 3000); do
    curl -sk -o /dev/null "$1" && return
    sleep 0.02
  done
  echo "$1 did not come up" >&2
  exit 1
}

start_nginx() {
  PATH=$PATH:/usr/sbin
  taskset -c $load_core nginx -e "$work/error.log" -c "$work/upstream.conf" &
  nginx_masters+=($!)
  taskset -c $proxy_core nginx -e "$work/error.log" -c "$work/proxy.conf" &
  nginx_masters+=($!)
  await_url "http://127.0.0.1:$upstream_port/"
  await_url "http://127.0.0.1:$nginx_port/"
  nginx_worker=$(pgrep -P $!)
  "$root/headgate" prepare >/dev/null
}

# start_gateway CONFIG: through the launcher, with metrics and the usage log on, as they are by default.
start_gateway() {
  stop $holder $gateway
  holder='' warm_up=''
  rm -rf "$work/headgate-data"
  local scheme=http
  [[ $1 != tls-listener.yaml ]] || scheme=https
  taskset -c $proxy_core "$root/headgate" serve --config "$work/$1" >/dev/null &
  gateway=$!
  await_url "$scheme://127.0.0.1:$gateway_port/readyz"
}

# start_millis LAUNCHER CONFIG: from the command to the first answer, on both cores. Polling would take a core from the start.
start_millis() {
  local started
  started=$(date +%s%N)
  coproc { exec "$1" serve --config "$work/$2"; }
  read -r _ <&"${COPROC[0]}"
  curl -sf -o /dev/null "http://127.0.0.1:$gateway_port/readyz"
  echo $((($(date +%s%N) - started) / 1000000))
  stop "$COPROC_PID"
}

# The peer stays idle, but without one a replica skips the work of sharing.
start_redis_and_peer() {
  taskset -c $load_core redis-server --bind 127.0.0.1 --port "$redis_port" --save '' >/dev/null &
  redis=$!
  taskset -c $load_core "$root/headgate" serve --config "$work/peer.yaml" >/dev/null &
  peer=$!
}

start_plain_baseline() {
  taskset -c $proxy_core "$root/headgate" serve --config "$work/baseline.yaml" >/dev/null &
  peer=$!
  await_url "http://127.0.0.1:$baseline_port/readyz"
}

# hold_open PATH BODY CONNECTIONS [HEADER]: keeps that many calls open, for three minutes at most.
hold_open() {
  BODY=$work/$2 taskset -c $load_core wrk -t1 -c"$3" -d180s --timeout 180s -H "${4:-x-bench: held}" \
    -s "$here/cpu/post.lua" "http://127.0.0.1:$gateway_port$1" >/dev/null &
  holder=$!
  sleep 10
}

metric() {
  curl -s "http://127.0.0.1:$admin_port/metrics" | awk -F '[{ ]' -v name="$1" '$1 == name { sum += $NF } END { print sum }'
}
