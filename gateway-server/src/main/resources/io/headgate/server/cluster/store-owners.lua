-- Stores owners in the newer of two hashes, and drops the older when the newer is full.
-- KEYS: newer, older. ARGV: a hash's capacity, its expiry in milliseconds, then fields and values in turn.
if redis.call('HLEN', KEYS[1]) >= tonumber(ARGV[1]) then
  redis.call('UNLINK', KEYS[2])
  redis.call('RENAME', KEYS[1], KEYS[2])
end
redis.call('HSET', KEYS[1], unpack(ARGV, 3))
return redis.call('PEXPIRE', KEYS[1], ARGV[2])
