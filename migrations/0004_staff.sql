-- A time as the API gives it, or empty for none.
create function rfc3339(moment timestamptz) returns text language sql stable
    return coalesce(to_char(moment at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), '');

create table staff_account (
    name text primary key,
    role text not null check (role in ('agent', 'approver', 'admin')),
    -- Argon2id, as a PHC string.
    password_hash text not null
);

create table staff_session (
    -- SHA-256 of the bearer token.
    digest bytea primary key,
    name text not null references staff_account on delete cascade,
    expires_at timestamptz not null
);
create index on staff_session (name);

-- Attempts to sign in since the last success, whether or not the name has an account.
create table staff_attempts (
    name text,
    -- Whether they came with the account's device key.
    known boolean,
    attempts integer not null,
    since timestamptz not null,
    primary key (name, known)
);

create table staff_duty (
    name text primary key,
    until timestamptz not null
);

-- The audit trail. It holds no shopper's words, and the orchestrator can only add to it.
create table staff_action (
    id bigint generated always as identity primary key,
    at timestamptz not null default now(),
    staff text not null,
    action text not null,
    subject text not null,
    detail text not null
);
create index on staff_action (staff, id);
create index on staff_action (subject, id);
create index on staff_action using brin (at);

grant select, insert, update, delete on staff_account, staff_session, staff_attempts, staff_duty
    to floorwalker_orchestrator;
grant select, insert on staff_action to floorwalker_orchestrator;
grant select (expires_at), delete on staff_session to floorwalker_worker;
grant select (since), delete on staff_attempts to floorwalker_worker;
grant select (at), delete on staff_action to floorwalker_worker;
