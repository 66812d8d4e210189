-- One row for each JetStream message of turns. Its key makes a message that comes twice count once.
create table turn_batch (
    id bigint generated always as identity primary key,
    digest bytea not null unique,
    first_at timestamptz not null,
    last_at timestamptz not null,
    -- A line for each turn, which searches read in place of the turns: see crates/commerce/quality/src/turns/lines.rs.
    lines text collate "C" not null
) with (toast_tuple_target = 8160);
alter table turn_batch alter lines set storage external;
create index on turn_batch (first_at, id);

-- Compressing a record would cost more than all the rest of storing it, so only one above 8 kB is.
create table turn (
    -- Its batch's id times 65536, plus its line's number.
    id bigint primary key,
    customer_id text collate "C" not null,
    session_id text collate "C" not null,
    message_id text not null,
    number integer not null,
    at timestamptz not null,
    -- When its session started. Null for a message that only staff saw.
    started_at timestamptz,
    -- The shopper's words.
    text text not null,
    -- The lead intent, or empty.
    intent text not null,
    -- Why the turn fetched a person, if it did.
    handoff text,
    -- An encoded floorwalker.bus.v1.TurnRecord: the reply, the agents' calls and the audit of their reads.
    record bytea not null
) with (toast_tuple_target = 8160);
create index on turn (customer_id, session_id, at);

grant select, insert, delete on turn, turn_batch to floorwalker_worker;
grant select on turn, turn_batch to floorwalker_orchestrator;

-- A customer's unfinished errands, which outlive their session and Redis.
create table open_flow (
    customer_id text not null,
    name text not null,
    -- The engine's encoded flow, without its proposal.
    flow bytea not null,
    updated_at timestamptz not null default now(),
    primary key (customer_id, name)
);

grant select, insert, update, delete on open_flow to floorwalker_orchestrator;
grant select, delete on open_flow to floorwalker_worker;

-- Saves each flow, or deletes it where it is null, and abandons the lapsed proposals. Returns those that have consent already.
-- A plan is kept for long, so one made while these tables were small must not read them whole.
create function keep_flows(customers text[], names text[], flows bytea[], lapsed text[]) returns setof text
language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    for n in 1..cardinality(customers) loop
        if flows[n] is null then
            delete from open_flow where customer_id = customers[n] and name = names[n];
        else
            insert into open_flow (customer_id, name, flow) values (customers[n], names[n], flows[n])
            on conflict (customer_id, name) do update set flow = excluded.flow, updated_at = now();
        end if;
    end loop;
    for n in 1..cardinality(lapsed) loop
        update operation set state = 'abandoned' where id = lapsed[n] and state = 'proposed';
        if not found then
            return query select id from operation where id = lapsed[n] and confirmed_at is not null;
        end if;
    end loop;
end $$;
