# The bodies, replies and configs that cpu.sh runs with.
first_port=${FIRST_PORT:-19080}
gateway_port=$first_port admin_port=$((first_port + 1))
upstream_port=$((first_port + 2)) upstream_tls_port=$((first_port + 3))
nginx_port=$((first_port + 4)) nginx_tls_port=$((first_port + 5)) nginx_to_tls_port=$((first_port + 6))
redis_port=$((first_port + 7)) baseline_port=$((first_port + 8))
stream_events=200

# prose BYTES: English with quotes and line breaks, escaped as a JSON string's content.
prose() {
  awk -v bytes="$1" '{ sub(/^ +/, ""); gsub(/"/, "\\\""); line[NR] = $0 "\\n" }
    END { for (i = 8; n < bytes; i++) { printf "%s", line[i % NR + 1]; n += length(line[i % NR + 1]) } }' "$root/LICENSE"
}

# conversation TURNS BYTES_EACH
conversation() {
  local text roles=(assistant user)
  text=$(prose "$2")
  printf '[{"role":"user","content":"Hello"}'
  for i in $(seq "$1"); do printf ',{"role":"%s","content":"%s"}' "${roles[(i + $1 + 1) % 2]}" "$text"; done
  printf ']'
}

# tool_use CALLS BYTES_EACH: an agent's conversation.
tool_use() {
  local result
  result=$(prose "$2")
  printf '[{"role":"user","content":"Hello"}'
  for i in $(seq "$1"); do
    printf ',{"role":"assistant","content":null,"tool_calls":[{"id":"call_%024d","type":"function",' "$i"
    printf '"function":{"name":"read","arguments":"{\\"path\\":\\"src/%d.txt\\"}"}}]}' "$i"
    printf ',{"role":"tool","tool_call_id":"call_%024d","content":"%s"}' "$i" "$result"
  done
  printf ']'
}

# content_blocks CALLS BYTES_EACH: an agent's conversation in the Messages API.
content_blocks() {
  local result
  result=$(prose "$2")
  printf '[{"role":"user","content":"Hello"}'
  for i in $(seq "$1"); do
    printf ',{"role":"assistant","content":[{"type":"text","text":"I will read the next file."},'
    printf '{"type":"tool_use","id":"toolu_%024d","name":"read","input":{"path":"src/%d.txt"}}]}' "$i" "$i"
    printf ',{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_%024d","content":"%s"}]}' "$i" "$result"
  done
  printf ']'
}

write_bodies() {
  local small tool
  small=$(conversation 2 410)
  tool='{"type":"function","function":{"name":"look_up","description":"Finds an order by its number.","parameters":'
  tool+='{"type":"object","properties":{"id":{"type":"string"},"limit":{"type":"integer"}},"required":["id"]}}}'
  echo "{\"model\":\"gpt-5\",\"messages\":$small}" >chat-1k
  echo "{\"model\":\"held\",\"messages\":$small}" >held-1k
  echo "{\"model\":\"gpt-5\",\"messages\":$(conversation 50 1950)}" >chat-100k
  echo "{\"model\":\"gpt-5\",\"messages\":$(conversation 100 50000)}" >chat-5m
  echo "{\"model\":\"gpt-5\",\"messages\":$small,\"tools\":[$(for _ in $(seq 470); do printf '%s,' "$tool"; done)$tool]}" >tools-100k
  echo "{\"model\":\"gpt-5\",\"messages\":$(conversation 500 140)}" >turns-100k
  echo "{\"model\":\"gpt-5\",\"messages\":$(tool_use 50 1700)}" >agent-100k
  echo "{\"model\":\"gpt-5\",\"input\":$small}" >responses-1k
  echo "{\"model\":\"claude\",\"max_tokens\":1024,\"messages\":$small}" >messages-1k
  echo "{\"model\":\"claude\",\"max_tokens\":1024,\"messages\":$(content_blocks 50 1700)}" >blocks-100k
  echo "{\"model\":\"gpt-5\",\"input\":\"$(prose 950)\"}" >embeddings-1k
  echo "{\"model\":\"gpt-5\",\"input\":[[$(seq -s, 1000 17800)]]}" >token-ids-100k
  for api in chat responses messages; do sed 's/^{/{"stream":true,/' $api-1k >$api-stream; done
  {
    printf -- '--bench\r\nContent-Disposition: form-data; name="file"; filename="a.mp3"\r\n\r\n'
    head -c 1000000 /dev/urandom
    printf -- '\r\n--bench\r\nContent-Disposition: form-data; name="model"\r\n\r\ngpt-5\r\n--bench--\r\n'
  } >form-1m
}

# stream NAME OPENING DELTA CLOSING: the same stream as a file, and as echo directives with and without pauses.
stream() {
  { printf '%b' "$2"; for _ in $(seq $stream_events); do printf '%b' "$3"; done; printf '%b' "$4"; } >"$1.sse"
  {
    echo "echo -n '$2';"
    for _ in $(seq $stream_events); do echo "echo -n '$3'; echo_flush; echo_sleep \$pause;"; done
    echo "echo -n '$4';"
  } >"$1.paced"
  sed 's/ echo_flush.*//' "$1.paced" >"$1.chunks"
}

event() { printf 'event: %s\\ndata: {"type":"%s",%s}\\n\\n' "$1" "$1" "$2"; }

write_replies() {
  local chunk='data: {"id":"chatcmpl-Bx7Qk2mN9pL4rT8vW1yZ3aC5eG","object":"chat.completion.chunk","created":1790000000,"model":"gpt-5"'
  local chat_usage='"usage":{"prompt_tokens":240,"completion_tokens":60,"total_tokens":300,"prompt_tokens_details":{"cached_tokens":0}}'
  local usage='"usage":{"input_tokens":240,"output_tokens":60}' text
  text=$(prose 240 | sed 's/\\[n"]/ /g')
  chat_reply='{"id":"chatcmpl-1","object":"chat.completion","model":"gpt-5","choices":[{"index":0,"message":{"role":"assistant","content":"'$text'"},"finish_reason":"stop"}],'$chat_usage'}'
  response='{"id":"resp_$request_id","object":"response","status":"completed","error":null,"output":[{"id":"msg_$request_id","type":"message","content":[{"type":"output_text","text":"'$text'"}]}],'$usage'}'
  message='{"id":"msg_1","type":"message","role":"assistant","content":[{"type":"text","text":"'$text'"}],'$usage'}'
  stream chat "$chunk"',"choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}],"usage":null}\n\n' \
    "$chunk"',"choices":[{"index":0,"delta":{"content":" word"},"finish_reason":null}],"usage":null}\n\n' \
    "$chunk"',"choices":[],'"$chat_usage"'}\n\ndata: [DONE]\n\n'
  stream responses "$(event response.created '"response":{"id":"resp_1","status":"in_progress"}')$(event response.content_part.added '"content_index":0')" \
    "$(event response.output_text.delta '"sequence_number":7,"item_id":"msg_68af1c2b9d4e8190a3b5c7d9e1f30245","output_index":0,"content_index":0,"delta":" word"')" \
    "$(event response.completed "\"response\":${response//\$request_id/1}")"
  { head -n 3 responses.sse; printf '%b' "$(event response.output_item.done '"item":{"id":"rs_1","type":"reasoning"}')"; tail -n +4 responses.sse; } >reasoning.sse
  stream messages "$(event message_start "\"message\":{\"id\":\"msg_1\",$usage}")" \
    "$(event content_block_delta '"index":0,"delta":{"type":"text_delta","text":" word"}')" \
    "$(event message_delta "$usage")$(event message_stop '"x":0')"
  echo "{\"object\":\"list\",\"data\":[{\"embedding\":\"$(head -c 98304 /dev/urandom | base64 -w0)\"}],\"usage\":{\"prompt_tokens\":240,\"total_tokens\":240}}" >embeddings.json
}

nginx_conf() {
  cat <<CONF
load_module ${NGINX_MODULES:-/usr/lib/nginx/modules}/ngx_http_echo_module.so;
daemon off; pid $work/$1.pid; worker_processes 1; worker_rlimit_nofile $(ulimit -n);
events { worker_connections 16000; }
http {
  access_log off; keepalive_requests 100000000; client_max_body_size 64m; client_body_buffer_size 8m;
  client_body_temp_path $work/tmp; proxy_temp_path $work/tmp; fastcgi_temp_path $work/tmp;
  uwsgi_temp_path $work/tmp; scgi_temp_path $work/tmp;
  ssl_certificate $work/cert.pem; ssl_certificate_key $work/key.pem;
  ssl_protocols TLSv1.3; proxy_ssl_protocols TLSv1.3;
  $2
}
CONF
}

# The echo module reads the whole request before it answers, as a provider does. A whole reply has a Content-Length,
# because a chunked one would cost the nginx proxy a second write.
api_locations() {
  cat <<CONF
location = $1 { if (\$args ~ "paced|slow|held") { rewrite ^ /paced/$2 last; } if (\$args ~ "chunks|burst") { rewrite ^ /\$args/$2 last; }
  echo_read_request_body; echo_exec /whole/$2; }
location = /whole/$2 { return 200 '$3'; }
location = /paced/$2 { default_type text/event-stream; echo_read_request_body; include $work/$2.paced; }
location = /chunks/$2 { default_type text/event-stream; postpone_output 64k; echo_read_request_body; include $work/$2.chunks; }
location = /burst/$2 { default_type text/event-stream; alias $work/$2.sse; error_page 405 =200 \$uri; }
CONF
}

write_nginx_configs() {
  nginx_conf upstream "map \$args \$pause { paced 0.005; default 1; }
    server { listen 127.0.0.1:$upstream_port backlog=16000; listen 127.0.0.1:$upstream_tls_port ssl;
      default_type application/json; open_file_cache max=16;
      add_header x-ratelimit-limit-requests 1000000000; add_header x-ratelimit-remaining-requests 999999999;
      add_header x-ratelimit-reset-requests 1ms; add_header x-ratelimit-limit-tokens 1000000000000;
      add_header x-ratelimit-remaining-tokens 999999999700; add_header x-ratelimit-reset-tokens 1ms;
      $(api_locations /v1/chat/completions chat "$chat_reply")
      $(api_locations /v1/responses responses "$response")
      $(api_locations /v1/messages messages "$message")
      location = /burst-reasoning/responses { default_type text/event-stream; alias $work/reasoning.sse; error_page 405 =200 \$uri; }
      location = /v1/embeddings { alias $work/embeddings.json; error_page 405 =200 \$uri; }
      location = /v1/audio/transcriptions { echo_read_request_body; echo_exec /whole/text; }
      location = /whole/text { return 200 '{\"text\":\"hello\"}'; } }" >upstream.conf
  nginx_conf proxy "proxy_http_version 1.1; proxy_set_header Connection ''; proxy_buffering off; proxy_buffer_size 64k;
    proxy_buffers 4 64k; proxy_busy_buffers_size 128k;
    upstream plain { server 127.0.0.1:$upstream_port; keepalive 256; keepalive_requests 100000000; }
    upstream secure { server 127.0.0.1:$upstream_tls_port; keepalive 256; keepalive_requests 100000000; }
    server { listen 127.0.0.1:$nginx_port; listen 127.0.0.1:$nginx_tls_port ssl;
      location /v1/ { proxy_pass http://plain; } location / { return 404; } }
    server { listen 127.0.0.1:$nginx_to_tls_port; location / { proxy_pass https://secure; } }" >proxy.conf
}

write_gateway_configs() {
  local top="listen: 127.0.0.1:$gateway_port
admin: {listen: '127.0.0.1:$admin_port'}
shutdown_grace: 1s"
  local origin=http://127.0.0.1:$upstream_port key='api_key: bench-provider-key'
  local openai="provider: openai, base_url: '$origin/v1', $key"
  local client='clients: [{name: bench, key: bench-client-key-1}]'
  printf '%s\n' "$top" "$client" "channels:" "- {name: a, $openai, models: [gpt-5]}" \
    "- {name: b, provider: anthropic, base_url: '$origin', $key, models: [claude]}" >plain.yaml
  { cat plain.yaml; echo "- {name: c, $openai, models: [held], limits: {concurrency: 1}}"; } >queued.yaml
  { cat plain.yaml; echo "cluster: {redis: 'redis://127.0.0.1:$redis_port'}"; } >cluster.yaml
  sed "s/:$gateway_port/:0/; s/:$admin_port/:0/" cluster.yaml >peer.yaml
  sed "s/:$gateway_port/:$baseline_port/; s/:$admin_port/:0/" plain.yaml >baseline.yaml
  { cat plain.yaml; echo "tls: {cert_file: cert.pem, key_file: key.pem}"; } >tls-listener.yaml
  printf '%s\n' "$top" "$client" "channels:" \
    "- {name: a, provider: openai, base_url: 'https://127.0.0.1:$upstream_tls_port/v1', $key, ca_file: cert.pem}" >tls-upstream.yaml
  {
    printf '%s\nchannels:\n' "$top"
    for i in $(seq 100); do echo "- {name: c$i, $openai}"; done
    echo "clients:"
    for i in $(seq 10000); do echo "- {name: client-$i, key: bench-client-key-$i}"; done
  } >large.yaml
}

write_fixtures() {
  cd "$work" || exit
  openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 \
    -keyout key.pem -out cert.pem 2>/dev/null
  write_bodies
  write_replies
  write_nginx_configs
  write_gateway_configs
}
