-- Spreads `fill.sessions` sessions of five turns over 89 days, with the rows that follow from them. The first run adds
-- every tenth session and the second the others. The shop needs some real turns and a ticket, which these are copies of.
-- Each share is by a prime, so that both runs add the same mix.

create temporary table session as
select s, 'customer' || s % 49999 as customer_id, 'session' || s as session_id,
    now() - interval '2 hours' - interval '89 days' * (1 - s::float8 / sessions) as at,
    sessions - s <= greatest(sessions / 100, 110) as is_recent
from fill, generate_series(0::bigint, sessions - 1) s where (s % 10 = 0) = is_first;

-- Generated batches are numbered from a million, and later real ones after them.
create temporary table sample as
select row_number() over (order by id) - 1 as k, text, intent, record from turn where id < 1000000::bigint << 16;
select setval(pg_get_serial_sequence('turn_batch', 'id'), greatest(max(id), 1000000 + 5 * (select sessions from fill)))
from turn_batch;

-- A protobuf field of under 128 bytes. Appended to a message, it overrides the one before.
create function pg_temp.field(number integer, value bytea) returns bytea language sql immutable
    return set_byte(set_byte('\x0000', 0, number * 8 + 2), 1, length(value)) || value;

create temporary view generated as
select 1000000 + n as batch, n, number, s, customer_id, session_id, is_recent,
    at as started_at, at + number * interval '1 second' as at,
    (select array_agg(text order by k) from sample) as texts,
    (select array_agg(intent order by k) from sample) as intents,
    (select array_agg(record order by k) from sample) as records,
    (n % (select count(*) from sample))::integer + 1 as k,
    case when s % 7 = 0 and number = 5 then 'requested' end as handoff
from session, lateral (select number, 5 * s + number - 1 as n from generate_series(1, 5) number) turns;

-- One turn in each batch, as in a shop of this traffic, is the worst case for a search.
insert into turn_batch overriding system value
select batch, int8send(batch), at, at, concat(
    case when number = 1 then chr(1) end, case when handoff is not null then chr(2) end, chr(3),
    chr(4), upper(regexp_replace(intents[k], '[._]', 'x', 'g')), chr(4), lower(texts[k]), ' §', n, '.', chr(10))
from generated;

-- It halves the writing, and changes no read.
alter table turn set unlogged;
insert into turn (id, customer_id, session_id, message_id, number, at, started_at, text, intent, handoff, record, digested)
select (batch << 16) + 1, customer_id, session_id, n, number, at, started_at, texts[k], intents[k], handoff,
    records[k] || (pg_temp.field(1, customer_id::bytea) || pg_temp.field(2, pg_temp.field(1, session_id::bytea))), true
from generated;

insert into daily_count
select day, name, key, sum(turns) from (
    select at::date as day, intents[k] as intent, 80 + n % 59 as bucket, number = 1 as opens, count(*) as turns
    from generated group by 1, 2, 3, 4
) days, lateral (
    values ('turns', intent), ('latency', bucket::text), ('tool_calls', ''), (case when opens then 'sessions' end, '')
) counted (name, key)
where name is not null group by 1, 2, 3
on conflict (day, name, key) do update set value = daily_count.value + excluded.value;

insert into review (turn_id, reason, customer_id, session_id, message_id, at, text, intent, reply, evidence, state)
select (batch << 16) + 1, 'rephrased', customer_id, session_id, n, at, texts[k], intents[k], texts[k], texts[k],
    case when is_recent then 'open' else 'dismissed' end
from generated where s % 11 = 0 and number = 1;

insert into rating select customer_id, session_id, 1 + s / 13 % 5, '', at from session where s % 13 = 0;
insert into session_outcome
select customer_id, session_id, session.at, true, s % 7 = 0, stars, rating.at
from session left join rating using (customer_id, session_id);
insert into knowledge_sessions select 'initial', customer_id, session_id, 2, 1 + s % 3 / 2, at from session where s % 3 = 0;
insert into unanswered_questions select 'question ' || s, '', 1 + s % 17, null, at from session where s % 23 = 0;

insert into handoff_case (id, customer_id, session_id, state, reason, priority, language, summary, opened_at, ended_at)
select 'C' || s, customer_id, session_id, case when is_recent then 'waiting' else 'closed' end, 'requested', 2 + s % 3 / 2,
    'en', '{"text": "The shopper asked for a person."}', at, case when not is_recent then at + interval '10 minutes' end
from session where s % 7 = 0;
insert into staff_action (at, staff, action, subject, detail)
select at, 'staff' || s % 19, 'case.' || step, 'C' || s, ''
from session, unnest('{claim,message,message,message,close}'::text[]) step where s % 7 = 0 order by s;

insert into orders (id, customer_id, placed_at, sale)
select 'G' || s, customer_id, at, (select (sale::jsonb || '{"coupons": ["SPRING"]}')::json from orders order by id limit 1)
from session where s % 11 = 0;
insert into tickets
select 'T' || s, session.customer_id, 'G' || s, at, terms,
    case when is_recent then 'pending_review' when s % 3 = 1 then 'rejected' else 'closed' end, steps, at
from session, (select terms, steps from tickets order by id limit 1) real where s % 11 = 0;
insert into ticket_check (ticket_id, closed_at, flags)
select 'T' || s, at, case when s % 13 = 0 then '[{"kind": "slow"}]' else '[]' end::jsonb
from session where s % 11 = 0 and not is_recent;
insert into precedents
select 'T' || s, at,
    jsonb_build_object('kind', 'return', 'outcome', 'closed', 'products', '[]'::jsonb, 'request', words, 'handling', '[]'::jsonb),
    string_to_array(words, ' ')
from session, concat_ws(' ', 'return', 'w' || s % 17, 'x' || s % 1009, 'y' || s) words where s % 11 = 0 and not is_recent;

-- What the triggers have queued for the worker would be long done.
delete from staff_alert;
delete from history_change;
