-- Stores one replica's report and returns the others, each after its age in milliseconds.
-- KEYS: the hash of reports. ARGV: replica id, sequence, report, a replica's expiry, the hash's expiry.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- A write from a connection that was given up may arrive after a later one.
local last = tonumber(string.match(redis.call('HGET', KEYS[1], ARGV[1]) or '', '^%d+ (%d+) '))
if not last or last < tonumber(ARGV[2]) then
  redis.call('HSET', KEYS[1], ARGV[1], string.format('%d %s ', now, ARGV[2]) .. ARGV[3])
end
redis.call('PEXPIRE', KEYS[1], ARGV[5])

local fields = redis.call('HGETALL', KEYS[1])
local entries = {}
for i = 1, #fields, 2 do
  local written, start = string.match(fields[i + 1], '^(%d+) %d+ ()')
  if written and fields[i] ~= ARGV[1] then
    entries[#entries + 1] = now - written
    entries[#entries + 1] = string.sub(fields[i + 1], start)
  end
  -- An expired report is returned this one last time, for the drains in it.
  if not written or math.abs(now - written) > tonumber(ARGV[4]) then
    redis.call('HDEL', KEYS[1], fields[i])
  end
end
return entries
