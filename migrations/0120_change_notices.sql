-- What the merchant's own system must learn of a change made here. A row is written in the change's transaction, and
-- waits until the webhook takes it or staff mark it done.
create table change_notices (
    id bigint generated always as identity primary key,
    at timestamptz not null default now(),
    kind text not null,
    customer_id text not null,
    -- Null for a saved address.
    order_id text,
    -- One subject's notices are posted in order, and make one task.
    subject text not null generated always as (coalesce('order ' || order_id, 'customer ' || customer_id)) stored,
    -- Units by variant, which the merchant's stock figures do not count yet.
    stock_taken jsonb not null default '{}',

    -- What the webhook is owed. Null once it is done, or left to staff.
    body jsonb,
    attempts integer not null default 0,
    due_at timestamptz not null default now(),
    last_error text not null default '',
    -- From then on staff see it.
    task_at timestamptz not null default now(),

    done_at timestamptz,
    -- A member of staff, or null for the webhook.
    done_by text,
    too_late boolean not null default false,
    -- Whether the shopper asked for it, and whether they have had news of its end.
    requested boolean not null,
    told boolean not null default false
);
create index on change_notices (subject, id);
create index on change_notices (customer_id);
create index on change_notices (at);
create index notices_waiting on change_notices (order_id) where done_at is null;
create index notices_to_post on change_notices (due_at) where body is not null;
create index notices_to_tell on change_notices (id) where requested and done_at is not null and not told;

-- Only the worker has the webhook's settings. It says here whether there is one.
create table change_webhook (
    only_row boolean primary key default true check (only_row),
    is_set boolean not null default false
);
insert into change_webhook default values;

grant select, insert on change_notices to floorwalker_trade, floorwalker_worker, floorwalker_orchestrator;
grant update, delete on change_notices to floorwalker_worker;
grant update (body, done_at, done_by, too_late, told) on change_notices to floorwalker_orchestrator;
grant select on change_webhook to floorwalker_trade, floorwalker_worker, floorwalker_orchestrator;
grant update on change_webhook to floorwalker_worker;

-- Nobody was told of earlier changes. Those of the shop's last 30 days become tasks, unless the order has shipped or
-- came to nothing. They are not posted, since the merchant may have entered them by hand.
insert into change_notices (at, kind, customer_id, order_id, requested, told)
select changed.at,
    case when cancelled then 'order.cancelled' when placed then 'order.placed' else 'order.changed' end,
    customer_id, id, cancelled or not placed, true
from (
    select coalesce(result #>> '{order,id}', result ->> 'id') as id, min(at) as at, bool_or(kind = 'place_order') as placed
    from shop_effects where kind in ('place_order', 'change_order')
        and at > (select max(at) from shop_effects) - interval '30 days'
    group by 1
) changed join orders using (id), lateral (select sale #> '{state,cancelled}' is not null) state (cancelled)
where json_array_length(parcels) = 0 and not (placed and cancelled and sale -> 'payments' is null)
order by changed.at;

insert into change_notices (at, kind, customer_id, requested, told)
select max(settled_at), 'customer.address_changed', customer_id, true, true from operation
where tool = 'customer.save_address' and state = 'done'
    and settled_at > (select max(at) from shop_effects) - interval '30 days'
group by customer_id;
