-- Marks a replica as alive, records the answers that it has had, and returns what it must know if it is cut off.
local replicas, borrowed, settling = KEYS[1], KEYS[2], KEYS[3]
local replica, standing, settleFor, goneAfter = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

redis.call('ZREMRANGEBYSCORE', replicas, '-inf', now - goneAfter)
local known = 1 - redis.call('ZADD', replicas, now, replica)
redis.call('PEXPIRE', replicas, goneAfter)

local returning = standing == 'alone' or (standing == 'sharing' and known == 0)
if returning and redis.call('PTTL', settling) < settleFor then
  redis.call('SET', settling, 1, 'PX', settleFor)
end

-- The other keys are windows, each with two arguments: a slot, and how long ago its answer came.
for i = 4, #KEYS do
  local slot, age = ARGV[2 * i - 3], tonumber(ARGV[2 * i - 2])
  redis.call('ZADD', KEYS[i], 'XX', 'LT', now + 1 - age, slot)
end

redis.call('ZREMRANGEBYSCORE', borrowed, '-inf', now - 1)
return {known, redis.call('EXISTS', settling), redis.call('ZCARD', replicas), redis.call('ZRANGE', borrowed, 0, -1)}
