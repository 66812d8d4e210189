-- A price claim used to compare what was paid, with its added tax, to a price without it. One that still waits now pays
-- the drop and the tax on that. The tax is whatever was paid above the list price, and the price that was claimed is
-- what the units cost less their credit. A ticket's refund follows from its credits when it is read.
--
-- Only a line's first claim or exchange had the tax in it.
update tickets claim set terms = jsonb_set(terms, '{lines}', (
    select jsonb_agg(coalesce(jsonb_set(held, '{credit,minor}', to_jsonb(mended.credit)), held) order by n)
    from jsonb_array_elements(terms -> 'lines') with ordinality as lines (held, n)
    left join lateral (
        select greatest(0, cost - round((cost - credit) * paid / listed))::bigint as credit
        from orders, jsonb_array_elements(sale::jsonb -> 'lines') line,
            lateral (select (line #>> '{paid,minor}')::numeric, (line ->> 'quantity')::numeric,
                (held #>> '{credit,minor}')::numeric) given (paid, units, credit),
            lateral (select (line #>> '{unit_price,minor}')::numeric * units,
                div(paid * (held ->> 'quantity')::numeric, nullif(units, 0))) worked_out (listed, cost)
        where orders.id = claim.order_id and line -> 'number' = held -> 'line' and paid > listed and listed > 0
            and not exists (
                select from tickets other, jsonb_array_elements(other.terms -> 'lines') other_line
                where other.order_id = claim.order_id and other.opened_at < claim.opened_at
                    and other.state not in ('rejected', 'withdrawn')
                    and other.terms #>> '{request,kind}' in ('price_protection', 'exchange')
                    and other_line -> 'line' = held -> 'line' and (other_line #>> '{credit,minor}')::bigint <> 0)
    ) mended on true
))
where terms #>> '{request,kind}' = 'price_protection' and state in ('pending_review', 'in_review');
