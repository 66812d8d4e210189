-- The sale as it was before a change that still waits. Staff compare it with the order, and it comes back if the order
-- has shipped as it was.
alter table change_notices add column earlier jsonb;
grant update (earlier) on change_notices to floorwalker_orchestrator;
