-- Where a message stands, changing nothing. KEYS: the session, its replies. ARGV: the message's digest.
-- Returns {a floorwalker.v1.Turn.Status or 0 when unknown, the reply if Redis still has it}.
local ENTRY, REPLY_SLOTS = 9, 128

local session = redis.call('HMGET', KEYS[1], 'seen', 'last', 'done', 'until')
local at = session[1] and string.find(session[1], ARGV[1], 1, true)
if not at then return {0, ''} end
local number, done = session[2] - (#session[1] - at + 1) / ENTRY + 1, tonumber(session[3])
if number <= done then
  return {2, number > done - REPLY_SLOTS and redis.call('HGET', KEYS[2], number % REPLY_SLOTS) or ''}
end
return {redis.call('TIME')[1] * 1000 > tonumber(session[4]) and 3 or 1, ''}
