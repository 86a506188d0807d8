-- The ticket queue of waiting_room.py. KEYS[1] is the queue's state. With a client's ticket as
-- KEYS[2], returns that client's position; without it, the length of the queue.
local now, rate, ttl = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local state = redis.call('HMGET', KEYS[1], 'drawn', 'serving', 'at')
local last_ticket, updated_at = tonumber(state[1]) or 0, tonumber(state[3]) or now
local serving = (tonumber(state[2]) or math.huge) + math.max(0, now - updated_at) * rate
serving = math.min(serving, last_ticket + math.max(1, rate))

local ticket = last_ticket
if KEYS[2] then
    ticket = tonumber(redis.call('GET', KEYS[2])) or last_ticket + 1
    redis.call('SET', KEYS[2], ticket, 'EX', ttl)
end
redis.call('HSET', KEYS[1], 'drawn', math.max(last_ticket, ticket), 'serving', serving,
    'at', math.max(now, updated_at))
redis.call('EXPIRE', KEYS[1], ttl)
return math.max(0, ticket - math.floor(serving))
