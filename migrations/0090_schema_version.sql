-- Each release that changes the schema raises this, and `VERSION` in crates/engine/service/src/schema.rs with it.
create table schema_version (
    only_row boolean primary key default true check (only_row),
    version integer not null
);
insert into schema_version (version) values (1);

grant select on schema_version to public;
