-- Token bucket: a bucket of `burst` tokens is refilled at `rate` tokens per second, and a request
-- consumes one. A client that has been idle may send a whole burst at once.
local state = redis.call('HMGET', key, 'tokens', 'at')
local refilled_at = tonumber(state[2]) or now
local elapsed = math.max(0, now - refilled_at)
local tokens = math.min(burst, (tonumber(state[1]) or burst) + elapsed * rate)
if tokens < 1 then
    return reject_request((1 - tokens) / rate)
end
redis.call('HSET', key, 'tokens', tokens - 1, 'at', refilled_at + elapsed)
return allow_request(tokens - 1, (burst - tokens + 1) / rate, 0)
