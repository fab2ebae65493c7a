-- Posts the file $BODY, as $KEYS clients in turn, pausing $PAUSE_MS between a connection's calls.
local path = os.getenv("BODY")
wrk.method = "POST"
wrk.body = assert(io.open(path, "rb")):read("*a")
wrk.headers["Content-Type"] = path:match("form") and "multipart/form-data; boundary=bench" or "application/json"
wrk.headers["Authorization"] = "Bearer bench-client-key-1"

local keys = tonumber(os.getenv("KEYS") or "")
if keys then
  local requests, turn = {}, 0
  function init()
    for i = 1, keys do
      wrk.headers["Authorization"] = "Bearer bench-client-key-" .. i
      requests[i] = wrk.format()
    end
  end
  function request()
    turn = turn % keys + 1
    return requests[turn]
  end
end

local pause = tonumber(os.getenv("PAUSE_MS") or "")
if pause then
  function delay() return math.random(1, 2 * pause - 1) end
end

function done(summary, latency)
  local errors = summary.errors
  local failures = errors.status + errors.connect + errors.read + errors.write + errors.timeout
  print(summary.requests .. " " .. failures .. " " .. latency:percentile(50) .. " " .. latency:percentile(99)
    .. " " .. summary.bytes)
end
