-- Leaky bucket: one request leaves every 1/rate seconds, and the bucket holds up to `burst`.
-- A burst is smoothed instead of passed on: each request receives a time to wait.
local departs_at = math.max(now, tonumber(redis.call('GET', key)) or now)
local queued = (departs_at - now) * rate
if queued > burst - 1 + 0.01 then -- 0.01 absorbs rounding errors
    return reject_request((queued - burst + 1) / rate)
end
redis.call('SET', key, departs_at + 1 / rate)
return allow_request(burst - 1 - queued, departs_at + 1 / rate - now, departs_at - now)
