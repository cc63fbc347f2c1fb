-- Keeps the named sets, where the store still has them, for another life.
local ends, sizes = KEYS[1], KEYS[2]
local life = tonumber(ARGV[1])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

for i = 2, #ARGV do
  if redis.call('PEXPIRE', ARGV[i], life) == 1 then
    redis.call('PEXPIRE', ARGV[i] .. ':ended', life)
    redis.call('ZADD', ends, 'XX', now + life, ARGV[i])
  end
end
redis.call('PEXPIRE', ends, life)
redis.call('PEXPIRE', sizes, life)
