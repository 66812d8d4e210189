-- After-sales and delivery tickets. A refund is a ticket whose terms hold one.

create sequence ticket_numbers start 500001;
create table tickets (
    id text primary key default 'AS' || nextval('ticket_numbers'),
    customer_id text not null,
    order_id text,
    opened_at timestamptz not null,
    terms jsonb not null,
    state text not null default 'pending_review',
    steps jsonb not null,
    changed_at timestamptz not null
);
create index on tickets (customer_id, opened_at desc);
create index on tickets (order_id);
create index on tickets (state, changed_at);
-- For the staff's list. Open tickets are few enough to sort.
create index finished_tickets on tickets (opened_at, id) where state in ('refunded', 'closed', 'rejected', 'withdrawn');

-- The outbox. Money leaves only through a row here, which only the staff API can write.
create table payouts (
    ticket_id text primary key references tickets,
    due_at timestamptz not null,
    attempts integer not null default 0,
    last_error text,
    paid_at timestamptz
);
create index on payouts (due_at) where paid_at is null;

create table photos (
    id text primary key default gen_random_uuid()::text,
    customer_id text not null,
    ticket_id text references tickets,
    added_at timestamptz not null,
    fingerprint bigint not null,
    blank boolean not null,
    jpeg bytea not null,
    -- A vision model's opinion, when it was last asked, and what that has cost.
    advice text,
    advice_asked_at timestamptz,
    advice_tokens bigint not null default 0
);
create index on photos (added_at);
create index on photos (ticket_id);
create index on photos (customer_id);

create index orders_under_way on orders (placed_at)
    where parcels::jsonb @? '$[*] ? (@.state != "delivered")';
create index on orders (placed_at);

grant select, insert (customer_id, order_id, opened_at, terms, steps, changed_at) on tickets
    to floorwalker_orchestrator, floorwalker_worker, floorwalker_trade, floorwalker_logistics,
    floorwalker_after_sales;
grant usage on ticket_numbers to floorwalker_orchestrator, floorwalker_worker, floorwalker_trade,
    floorwalker_logistics, floorwalker_after_sales;
grant update (state, steps, changed_at) on tickets
    to floorwalker_orchestrator, floorwalker_worker, floorwalker_after_sales;
grant update (terms) on tickets to floorwalker_orchestrator;
-- Closing an exchange takes its replacement from stock.
grant update (stock) on variants to floorwalker_orchestrator;
grant update (revision) on shop, products to floorwalker_orchestrator;

grant select, insert on payouts, photos to floorwalker_orchestrator;
grant select, update on payouts to floorwalker_worker;
grant select (id, customer_id, ticket_id), update (ticket_id) on photos
    to floorwalker_after_sales, floorwalker_worker;
grant select, update (advice, advice_asked_at, advice_tokens), delete on photos to floorwalker_worker;
