-- Numbers a message, and gives it the session's lease when its turn has come.
-- KEYS: the session, its replies. ARGV: the message's digest, a fencing token, the lease and the session's lifetime in ms.
-- Returns {verdict, number, turns answered at its arrival, payload}.
--
-- `seen` holds an entry for each of the latest messages: the digest, then how far it stood behind the last answer.
local ENTRY, REMEMBERED, MAX_WAITING, REPLY_SLOTS, GRACE = 9, 256, 100, 128, 1000
local GO, WAIT, ANSWERED, FULL = 0, 1, 2, 3

local session = redis.call('HMGET', KEYS[1], 'seen', 'last', 'done', 'until', 'holder', 'state')
local seen, last, done = session[1] or '', tonumber(session[2]) or 0, tonumber(session[3]) or 0
local held_until, holder = tonumber(session[4]) or 0, session[5] or ''

local number, answered
local at = string.find(seen, ARGV[1], 1, true)
if at then
  number = last - (#seen - at + 1) / ENTRY + 1
  answered = number - string.byte(seen, at + ENTRY - 1)
  if number <= done then
    local reply = number > done - REPLY_SLOTS and redis.call('HGET', KEYS[2], number % REPLY_SLOTS)
    return {ANSWERED, number, answered, reply or ''}
  end
else
  if last - done >= MAX_WAITING then return {FULL, 0, 0, ''} end
  last = last + 1
  number, answered = last, done
  seen = string.sub(seen, -ENTRY * (REMEMBERED - 1)) .. ARGV[1] .. string.char(number - done)
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if number > done + 1 and now > held_until then
  -- The message in front has lost its orchestrator. It is forgotten, so that sending it again starts afresh.
  done = done + 1
  local after = #seen - (last - done) * ENTRY
  seen = string.sub(seen, 1, after - ENTRY) .. string.rep('\0', ENTRY) .. string.sub(seen, after + 1)
  holder, held_until = '', now + GRACE
end

local verdict = WAIT
if number == done + 1 and (holder == '' or now > held_until) then
  verdict, holder, held_until = GO, ARGV[2], now + ARGV[3]
end
redis.call('HSET', KEYS[1], 'seen', seen, 'last', last, 'done', done, 'until', held_until, 'holder', holder)
if not session[1] or verdict == WAIT then redis.call('PEXPIRE', KEYS[1], ARGV[4]) end
return {verdict, number, answered, verdict == GO and session[6] or ''}
