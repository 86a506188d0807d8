-- Sliding log: the time of each request in the last window. Exact, but stores one entry for each
-- request.
local oldest = tonumber(redis.call('LINDEX', key, 0))
while oldest and oldest <= now - window do
    redis.call('LPOP', key)
    oldest = tonumber(redis.call('LINDEX', key, 0))
end
if redis.call('LLEN', key) >= quota then
    return reject_request(oldest + window - now)
end
return allow_request(quota - redis.call('RPUSH', key, now), window, 0)
