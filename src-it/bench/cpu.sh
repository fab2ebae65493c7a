#!/usr/bin/env bash
# What a call costs in Headgate beside nginx as a plain keep-alive proxy. Prints Markdown tables.
# Usage: cpu.sh [PATTERN], where PATTERN picks rows by name. SECONDS_EACH sets the length of one measurement.
# Needs Linux, two cores, nginx with its echo module, wrk, redis-server, curl and openssl. Everything stays on loopback.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
pattern=${1:-.}
each=${SECONDS_EACH:-1}
# shellcheck source=cpu/fixtures.sh
source "$here/cpu/fixtures.sh"
# shellcheck source=cpu/processes.sh
source "$here/cpu/processes.sh"

wanted() { [[ $1 =~ $pattern ]]; }
calc() { awk "BEGIN { printf \"%.${2:-1}f\", $1 }"; }
cpu_micros() { awk -v hz="$(getconf CLK_TCK)" '{ printf "%.0f", ($14 + $15) * 1e6 / hz }' "/proc/$1/stat"; }
compiler_millis() {
  { cat "/proc/$1"/task/*/stat 2>/dev/null || true; } |
    awk -v hz="$(getconf CLK_TCK)" '/ CompilerThre\)/ { t += $15 + $16 } END { printf "%d", t * 1000 / hz }'
}
resident_mb() { awk -v field="${2:-VmRSS}:" '$1 == field { printf "%d", $2 / 1024 }' "/proc/$1/status"; }

# load URL BODY CONNECTIONS SECONDS [PAUSE_MS]: prints calls, failures, p50 and p99 in microseconds, and bytes read.
load() {
  BODY=$work/$2 PAUSE_MS=${5:-} taskset -c "$load_core" \
    wrk -t1 -c"$3" -d"$4"s --timeout 120s -s "$here/cpu/post.lua" "$1" | tail -n 1
}

# reply_bytes URL BODY: of one answer as it is on the wire.
reply_bytes() {
  curl -si --raw -H 'Authorization: Bearer bench-client-key-1' --json "@$work/$2" "$1" | wc -c
}

# cost PID URL BODY CONNECTIONS [REPLY_BYTES]: CPU microseconds a call. Streams that outlast the turn count by their bytes.
cost() {
  local before calls failures bytes
  before=$(cpu_micros "$1")
  read -r calls failures _ _ bytes < <(load "$2" "$3" "$4" "$each")
  [[ -z ${5:-} ]] || calls=$((bytes / $5))
  if ((calls == 0 || (failures > 0) != ${REFUSED:-0})); then
    echo "$failures of $calls calls to $2 failed" >&2
    exit 1
  fi
  calc "($(cpu_micros "$1") - $before) / $calls" 3
}

median() { printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"; }

# warm URL BODY CONNECTIONS SECONDS: in turns, because opening and closing connections must be compiled too.
warm() { for _ in $(seq "$4"); do load "$1" "$2" "$3" 1 >/dev/null; done; }

# warm_gateway PID URL BODY CONNECTIONS SECONDS: goes on, for up to 30 s more, while the JIT takes over 2% of the core.
warm_gateway() {
  local before
  warm "$2" "$3" "$4" $(($5 - 2))
  for _ in {1..16}; do
    before=$(compiler_millis "$1")
    warm "$2" "$3" "$4" 2
    (($(compiler_millis "$1") - before > 40)) || break
  done
}

# compare NAME PATH BODY [CONNECTIONS [EVENTS]]: medians of eleven turns each, beside nginx or the server in BESIDE_*.
# The ratio is taken within each pair of turns, because a shared machine's speed drifts.
compare() {
  wanted "$1" || return 0
  local base=${SCHEME:-http}://127.0.0.1 connections=${4:-32} events=${5:-1} ours=() theirs=() ratios=()
  warm_gateway "$gateway" "$base:$gateway_port$2" "$3" "$connections" "${warm_up:-20}"
  warm_up=6
  local their_url=$base:${BESIDE_PORT:-$nginx_port}$2 our_url=$base:$gateway_port$2 their_bytes='' our_bytes=''
  [[ $2 != *paced ]] || their_bytes=$(reply_bytes "$their_url" "$3") our_bytes=$(reply_bytes "$our_url" "$3")
  for _ in {1..11}; do
    theirs+=("$(KEYS=${KEYS:+1} cost "${BESIDE_PID:-$nginx_worker}" "$their_url" "$3" "$connections" "$their_bytes")")
    ours+=("$(cost "$gateway" "$our_url" "$3" "$connections" "$our_bytes")")
    ratios+=("$(calc "${ours[-1]} / ${theirs[-1]}" 2)")
  done
  echo "| $1 | $(calc "$(median "${theirs[@]}") / $events" 2) | $(calc "$(median "${ours[@]}") / $events" 2)" \
    "| $(median "${ratios[@]}") |"
}

# compare_to_plain NAME: a 1 KB call, beside a gateway that has one client and nothing queued.
compare_to_plain() {
  wanted "$1" || return 0
  start_plain_baseline
  KEYS=${KEYS:+1} warm_gateway "$peer" "http://127.0.0.1:$baseline_port$chat" chat-1k 32 20
  BESIDE_PID=$peer BESIDE_PORT=$baseline_port compare "$1, beside a plain gateway" $chat chat-1k
  stop "$peer"
}

millis_for() { curl -sf -o /dev/null -w '%{time_total}' "$@" | awk '{ printf "%.0f", $1 * 1000 }'; }
note() { notes+=("| $1 | $2 |"); }
notes=()
chat=/v1/chat/completions

# latencies TITLE SERVER...: at about 1,000 calls a second, the medians of eleven turns each.
latencies() {
  local title=$1 name port p50 p99
  local -A p50s p99s
  shift
  [[ -n $warm_up ]] || warm "http://127.0.0.1:$gateway_port$chat" chat-1k 32 20
  warm_up=6
  load "http://127.0.0.1:$gateway_port$chat" chat-1k 10 20 10 >/dev/null
  for _ in {1..11}; do
    for name; do
      port=${name}_port
      read -r _ _ p50 p99 _ < <(load "http://127.0.0.1:${!port}$chat" chat-1k 10 $((3 * each)) 10)
      p50s[$name]+=" $p50" p99s[$name]+=" $p99"
    done
  done
  # shellcheck disable=SC2086
  for name; do note "$title, $name" "p50 $(median ${p50s[$name]}) µs, p99 $(median ${p99s[$name]}) µs"; done
}

# starts TITLE CONFIG [LAUNCHER]: medians of five, with no data folder and with the state that the last run saved.
starts() {
  local launcher=${3:-$root/headgate} firsts=() restarts=()
  stop $holder $gateway
  for _ in {1..5}; do
    rm -rf "$work/headgate-data"
    firsts+=("$(start_millis "$launcher" "$2")")
    restarts+=("$(start_millis "$launcher" "$2")")
  done
  note "$1, to the first answer" "$(median "${firsts[@]}") ms, and $(median "${restarts[@]}") ms with saved state"
}

# replays CALLS: a trace of ten calls a second, at about the provider's limit.
replays() {
  awk -v calls="$1" 'BEGIN { srand(1); print "seconds,prompt_tokens,output_tokens"
    for (i = 0; i < calls; i++) printf "%.2f,%d,%d\n", t += -log(1 - rand()) / 10, 50 + 2000 * rand(), 400 * rand() }' >"$work/trace.csv"
  local started
  started=$(date +%s%N)
  "$root/headgate" simulate "$work/trace.csv" --config "$work/plain.yaml" --tpm 750k >/dev/null
  note "simulate, $1 calls" "$((($(date +%s%N) - started) / 1000000)) ms"
}

# admin_times TITLE
admin_times() {
  local admin=http://127.0.0.1:$admin_port
  millis_for "$admin/metrics" >/dev/null
  note "$1: /metrics" "$(millis_for "$admin/metrics") ms"
  note "$1: /admin/clients" "$(millis_for "$admin/admin/clients") ms"
  note "$1: reload" "$(millis_for -X POST "$admin/admin/reload") ms"
}

write_fixtures
start_nginx
echo "| CPU, µs | nginx | Headgate | ratio |"
echo "|---|--:|--:|--:|"

if wanted Start; then
  starts "Start" plain.yaml
  cp "$root/headgate" "$root/gateway-server/target/headgate.jar" "$work"
  starts "Start, not prepared" plain.yaml "$work/headgate"
fi
if wanted simulate; then
  replays 1000
  replays 1000000
fi
start_gateway plain.yaml
compare "Chat, 1 KB" $chat chat-1k
! wanted "Chat, 1 KB" || note "Peak resident memory at full rate" "$(resident_mb "$gateway" VmHWM) MB"
compare "Chat, 100 KB" $chat chat-100k
compare "Chat, 5 MB" $chat chat-5m 4
compare "Chat, 100 KB of tool schemas" $chat tools-100k
compare "Chat, 100 KB in 500 turns" $chat turns-100k
compare "Chat, 100 KB of tool calls and results" $chat agent-100k
compare "Responses, 1 KB" /v1/responses responses-1k
compare "Messages, 1 KB" /v1/messages messages-1k
compare "Messages, 100 KB of tool calls and results" /v1/messages blocks-100k
compare "Embeddings, 130 KB reply" /v1/embeddings embeddings-1k
compare "Embeddings, 100 KB of token ids" /v1/embeddings token-ids-100k
compare "Multipart, 1 MB" /v1/audio/transcriptions form-1m 8
for api in "chat $chat" "Responses /v1/responses" "Messages /v1/messages"; do
  read -r name path <<<"$api"
  compare "Streamed event, $name" "$path?paced" "${name,}-stream" 128 "$stream_events"
  compare "Streamed event with no pauses, $name" "$path?chunks" "${name,}-stream" 32 "$stream_events"
  compare "A whole stream in one piece, $name" "$path?burst" "${name,}-stream"
done
compare "A whole stream in one piece, Responses with reasoning" "/v1/responses?burst-reasoning" responses-stream
REFUSED=1 compare "Refusal (404)" /nothing chat-1k

if wanted latency; then
  latencies "Latency" upstream nginx gateway
  load "http://127.0.0.1:$gateway_port$chat" chat-5m 1 $((20 + 33 * each)) 50 >/dev/null &
  latencies "Latency beside a 5 MB call every 50 ms" gateway
  wait $!
fi
! wanted "one client" || admin_times "With one client"
if wanted idle; then
  sleep 10
  before=$(cpu_micros "$gateway")
  sleep 20
  note "CPU when idle" "$(calc "($(cpu_micros "$gateway") - $before) / 20e4" 2)% of a core"
fi

if wanted "On epoll"; then
  JAVA_OPTS="${JAVA_OPTS:-} -Dheadgate.transport=epoll" start_gateway plain.yaml
  compare "On epoll, 1 KB" $chat chat-1k
  compare "On epoll, 100 KB" $chat chat-100k
  compare "On epoll, 100 KB in 500 turns" $chat turns-100k
fi
if wanted "cluster"; then
  start_redis_and_peer
  start_gateway cluster.yaml
  compare "One replica of a cluster, 1 KB" $chat chat-1k
  latencies "Latency of one replica of a cluster" upstream nginx gateway
  stop $gateway $peer $redis
fi
if wanted "two cores"; then
  proxy_core=0,1 start_gateway plain.yaml
  load "http://127.0.0.1:$gateway_port$chat" chat-1k 64 20 >/dev/null
  waited=$(metric headgate_scheduler_lock_wait_seconds_total) before=$(cpu_micros "$gateway")
  load "http://127.0.0.1:$gateway_port$chat" chat-1k 64 $((10 * each)) >/dev/null
  waited=$(calc "$(metric headgate_scheduler_lock_wait_seconds_total) - $waited" 6)
  note "On two cores, time spent waiting for the scheduler's lock" \
    "$(calc "$waited * 1e8 / ($(cpu_micros "$gateway") - $before)")% of its CPU time"
fi
if wanted "TLS to the provider"; then
  start_gateway tls-upstream.yaml
  BESIDE_PORT=$nginx_to_tls_port compare "TLS to the provider, 1 KB" $chat chat-1k
  BESIDE_PORT=$nginx_to_tls_port compare "TLS to the provider, 100 KB" $chat chat-100k
fi
if wanted "TLS from the client"; then
  start_gateway tls-listener.yaml
  SCHEME=https BESIDE_PORT=$nginx_tls_port compare "TLS from the client, 1 KB" $chat chat-1k
  SCHEME=https BESIDE_PORT=$nginx_tls_port compare "TLS from the client, 100 KB" $chat chat-100k
fi
if wanted "clients"; then
  starts "With 10,000 clients: start" large.yaml
  start_gateway large.yaml
  KEYS=10000 compare_to_plain "10,000 clients and 100 channels"
  admin_times "With 10,000 clients"
fi
if wanted "queued"; then
  start_gateway queued.yaml
  hold_open "$chat?held" held-1k 9990 "x-headgate-class: batch"
  compare_to_plain "9,990 calls queued"
  note "Calls queued during that row" "$(metric headgate_queue_depth)"
fi
if wanted "open streams"; then
  start_gateway plain.yaml
  hold_open "$chat?slow" chat-stream "$open_streams"
  sleep 30
  note "Peak resident memory with $(metric headgate_channel_in_flight) open streams" "$(resident_mb "$gateway" VmHWM) MB"
fi

printf '\n| Also | Measured |\n|---|--:|\n'
printf '%s\n' "${notes[@]}"
