-- Finds products by name for services that keep no index of their own.
create table product_terms (
    term text collate "C" not null,
    product_id text not null,
    primary key (term, product_id)
);
create index on product_terms (product_id);

grant select on product_terms to floorwalker_consult, floorwalker_trade, floorwalker_worker;
