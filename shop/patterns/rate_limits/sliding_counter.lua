-- Sliding counter: the count of this fixed window, plus an estimate of how many requests of the
-- previous one are still inside the sliding window. Constant memory, and nearly exact.
--
-- The estimate assumes that the previous window's requests were evenly spaced between its start
-- and its last request, which is `span` seconds later. It is rounded up, so a partly expired
-- request still counts.
local state = redis.call('HMGET', key, 'start', 'count', 'span', 'previous', 'previous_span')
local stored_start = tonumber(state[1]) or 0
local start = math.max(math.floor(now / window) * window, stored_start)
local count, span, previous_count, previous_span = 0, 0, 0, 0
if stored_start == start then
    count, span = tonumber(state[2]) or 0, tonumber(state[3]) or window
    previous_count, previous_span = tonumber(state[4]) or 0, tonumber(state[5]) or window
elseif start - stored_start < 1.5 * window then
    previous_count, previous_span = tonumber(state[2]) or 0, tonumber(state[3]) or window
end

local elapsed = math.max(0, now - start)
local unexpired_count = 0
if elapsed < previous_span then
    unexpired_count = math.ceil(previous_count * (1 - elapsed / previous_span))
end

if count >= quota then -- wait until the first request of this window expires
    return reject_request(window + span / count - elapsed)
elseif count + unexpired_count >= quota then -- wait until enough of the previous window expires
    return reject_request(previous_span * (1 - (quota - count - 1) / previous_count) - elapsed)
end
redis.call('HSET', key, 'start', start, 'count', count + 1, 'span', math.max(span, elapsed),
    'previous', previous_count, 'previous_span', previous_span)
return allow_request(quota - count - unexpired_count - 1, window - elapsed, 0)
