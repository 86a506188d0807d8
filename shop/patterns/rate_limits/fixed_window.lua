-- Fixed window: one counter, which is reset when the clock enters the next window.
-- A full quota just before the boundary and another just after it make a double burst.
local state = redis.call('HMGET', key, 'start', 'count')
local start = math.max(math.floor(now / window) * window, tonumber(state[1]) or 0)
local count = tonumber(state[1]) == start and tonumber(state[2]) or 0
if count >= quota then
    return reject_request(start + window - now)
end
redis.call('HSET', key, 'start', start, 'count', count + 1)
return allow_request(quota - count - 1, start + window - now, 0)
