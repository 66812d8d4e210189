-- Stores a turn, unless its lease has passed to another.
-- KEYS: the session, its replies. ARGV: the fencing token, the state, the reply, the session's and the replies' lifetimes in ms.
-- Returns how many messages wait, or -1 when the lease is lost.
local REPLY_SLOTS, GRACE = 128, 1000

local session = redis.call('HMGET', KEYS[1], 'holder', 'last', 'done')
if session[1] ~= ARGV[1] then return -1 end
local done = session[3] + 1
local waiting, held_until = session[2] - done, 0
if waiting > 0 then
  local time = redis.call('TIME')
  held_until = time[1] * 1000 + math.floor(time[2] / 1000) + GRACE
end
redis.call('HSET', KEYS[1], 'done', done, 'holder', '', 'until', held_until, 'state', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[4])
redis.call('HSET', KEYS[2], done % REPLY_SLOTS, ARGV[3])
redis.call('PEXPIRE', KEYS[2], ARGV[5])
return waiting
