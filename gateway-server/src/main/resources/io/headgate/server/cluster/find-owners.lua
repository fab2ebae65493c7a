-- KEYS: the newer and older hashes of owners. ARGV: fields. Returns a value or '' for each.
local owners = {}
for i, field in ipairs(ARGV) do
  owners[i] = redis.call('HGET', KEYS[1], field) or redis.call('HGET', KEYS[2], field) or ''
end
return owners
