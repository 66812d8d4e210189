-- One row for each effect, from its proposal to its end.
create table operation (
    id text primary key,
    customer_id text not null,
    session_id text not null,
    tool text not null,
    terms jsonb not null,
    state text not null default 'proposed'
        check (state in ('proposed', 'confirmed', 'done', 'refused', 'abandoned')),
    -- The output when done, the refusal when refused.
    result jsonb,
    proposed_at timestamptz not null default now(),
    expires_at timestamptz not null,
    confirmed_at timestamptz,
    consent_message_id text,
    settled_at timestamptz,
    -- Only the orchestrator may set confirmed_at, so no agent can make up consent.
    check ((confirmed_at is null) = (state in ('proposed', 'abandoned')))
);
create index on operation (customer_id);
create index operation_unsettled on operation (expires_at) where state in ('proposed', 'confirmed');

grant select on operation to floorwalker_orchestrator, floorwalker_worker, floorwalker_trade,
    floorwalker_logistics, floorwalker_after_sales;
grant insert (id, customer_id, session_id, tool, terms, expires_at) on operation
    to floorwalker_trade, floorwalker_logistics, floorwalker_after_sales;
grant update (state, result, settled_at) on operation
    to floorwalker_worker, floorwalker_trade, floorwalker_logistics, floorwalker_after_sales;
grant update (state, confirmed_at, consent_message_id) on operation to floorwalker_orchestrator;

-- Every write through a tool, with personal data masked. Reads are audited in the recorded turn.
create table audit (
    id bigint generated always as identity primary key,
    at timestamptz not null default now(),
    caller text not null,
    customer_id text not null,
    tool text not null,
    operation_id text,
    arguments text not null,
    result text not null
);
create index on audit (customer_id);

grant insert on audit to floorwalker_orchestrator, floorwalker_worker,
    floorwalker_trade, floorwalker_logistics, floorwalker_after_sales;
grant select on audit to floorwalker_orchestrator;
