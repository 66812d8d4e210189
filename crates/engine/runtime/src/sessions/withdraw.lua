-- Gives up a lease and forgets its message, so that sending it again starts afresh.
-- KEYS: the session. ARGV: the fencing token. Returns how many messages wait.
local ENTRY, GRACE = 9, 1000

local session = redis.call('HMGET', KEYS[1], 'holder', 'last', 'done', 'seen')
if session[1] ~= ARGV[1] then return 0 end
local done, seen = tonumber(session[3]), session[4]
local waiting = session[2] - done - 1
local after = #seen - waiting * ENTRY
local earlier = string.sub(seen, 1, after - ENTRY)
if waiting > 0 then
  -- Those behind it have their numbers, so its own is passed over.
  local time = redis.call('TIME')
  redis.call('HSET', KEYS[1], 'seen', earlier .. string.rep('\0', ENTRY) .. string.sub(seen, after + 1),
    'done', done + 1, 'holder', '', 'until', time[1] * 1000 + math.floor(time[2] / 1000) + GRACE)
elseif done == 0 then
  redis.call('DEL', KEYS[1])
else
  redis.call('HSET', KEYS[1], 'seen', earlier, 'last', done, 'holder', '', 'until', 0)
end
return waiting
