-- The built-in shop: catalogue, customers and orders. Amounts are minor units of its currency.

create table shop (
    only_row boolean primary key default true check (only_row),
    currency text,
    demo boolean not null default false,
    -- The catalogue's latest revision.
    revision bigint not null default 0
);
insert into shop default values;

create table products (
    id text primary key,
    listing jsonb not null,
    sold numeric generated always as ((listing -> 'sold')::numeric) stored,
    revision bigint not null unique
);

create table variants (
    id text primary key,
    product_id text not null references products,
    position integer not null,
    options jsonb not null,
    price bigint not null check (price >= 0),
    stock bigint check (stock >= 0)
);
create index on variants (product_id);

create view catalogue as
select id, listing, revision, (
    select coalesce(json_agg(
        json_build_object('id', id, 'options', options, 'price', price, 'stock', stock)
        order by position), '[]')
    from variants where product_id = products.id
) as variants
from products;

-- What changes often, without the listing.
create view offers as
select id, revision, prices, stocks from products, lateral (
    select array_agg(price order by position) as prices, array_agg(stock order by position) as stocks
    from variants where product_id = products.id
) variants;

create table customers (
    id text primary key,
    name text not null default '',
    email text not null default '',
    vip boolean not null default false,
    address jsonb
);

create table payment_methods (
    customer_id text not null references customers,
    id text not null,
    kind text not null,
    label text not null,
    balance bigint check (balance >= 0),
    primary key (customer_id, id)
);

create function products_sold(sale json) returns text[] language sql immutable
return array(select distinct line -> 'item' ->> 'product_id' from json_array_elements(sale -> 'lines') line);

-- One row an order, so that reading it needs no join. The documents are `json`, which is sent as
-- it is stored, and stay uncompressed in the row. They are apart so that grants can tell them apart.
create table orders (
    id text primary key,
    customer_id text not null,
    placed_at timestamptz not null,
    sale json not null,
    parcels json not null default '[]',
    product_ids text[] not null generated always as (products_sold(sale)) stored,
    -- When an unpaid order lapses.
    due_by timestamptz
) with (toast_tuple_target = 8160);
create index on orders (customer_id, placed_at desc);
create index on orders (due_by) where due_by is not null;
create sequence order_numbers start 10002001;

-- Every write's idempotency key and result, stored in the write's own transaction.
create table shop_effects (
    key text primary key,
    kind text not null,
    caller text not null default current_user,
    at timestamptz not null,
    result jsonb
);
create index on shop_effects (at);

grant select on shop, products, variants, catalogue, offers to floorwalker_orchestrator, floorwalker_worker,
    floorwalker_intent, floorwalker_recommend, floorwalker_consult, floorwalker_trade,
    floorwalker_after_sales;
grant select on shop to floorwalker_logistics;
grant update (revision) on shop, products to floorwalker_trade, floorwalker_worker;
grant update (stock) on variants to floorwalker_trade, floorwalker_worker;

grant select on customers, payment_methods to floorwalker_orchestrator, floorwalker_worker,
    floorwalker_trade, floorwalker_after_sales;
grant select (id, vip) on customers to floorwalker_consult, floorwalker_recommend;
grant select on orders to floorwalker_orchestrator, floorwalker_worker, floorwalker_recommend,
    floorwalker_trade, floorwalker_logistics, floorwalker_after_sales;

grant insert, update (address) on customers to floorwalker_trade, floorwalker_worker;
grant update (balance) on payment_methods to floorwalker_trade, floorwalker_worker;
grant insert, update (sale, due_by) on orders to floorwalker_trade, floorwalker_worker;
-- The orchestrator takes payment callbacks and carrier events.
grant update (sale, due_by, parcels) on orders to floorwalker_orchestrator;
grant update (parcels) on orders to floorwalker_worker;
-- Locking a row takes the right to update some column, and nobody can change this one.
grant update (product_ids) on orders to floorwalker_logistics, floorwalker_after_sales;
grant usage on order_numbers to floorwalker_trade, floorwalker_worker, floorwalker_orchestrator;

grant select, insert, update (result) on shop_effects to floorwalker_orchestrator,
    floorwalker_worker, floorwalker_trade, floorwalker_logistics, floorwalker_after_sales;
grant delete on shop_effects to floorwalker_worker;
