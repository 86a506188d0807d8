-- Prepended to each algorithm. Times are in seconds. A window algorithm allows `quota` requests
-- in each `window`.
local key = KEYS[1]
local now, rate, burst = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local quota, window = tonumber(ARGV[4]), tonumber(ARGV[5])

-- Redis truncates a script's numbers to integers, so times are returned in microseconds.
local function reject_request(retry_after)
    return {0, 0, retry_after * 1e6, 0}
end

local function allow_request(remaining, reset, wait)
    redis.call('EXPIRE', key, math.ceil(reset + 2 * window))
    return {1, math.max(0, remaining), reset * 1e6, wait * 1e6}
end
