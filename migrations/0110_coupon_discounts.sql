-- Each coupon of an order gets its own discount.

-- An order that was placed before sales recorded their `discounts` has only the sum. It took at most two coupons: a
-- fixed one, whose terms give its part, and another that took the rest.
create function coupon_discount(sale jsonb, coupon text) returns bigint language sql stable as $$
    select coalesce((sale -> 'discounts' ->> coupon)::bigint, case
        when jsonb_array_length(sale -> 'coupons') = 1 then whole
        when fixed.code = coupon then least(fixed.off, whole)
        else whole - least(coalesce(fixed.off, 0), whole) end)
    from (
        select coalesce(sum((line #>> '{unit_price,minor}')::bigint * (line ->> 'quantity')::bigint
            - (line #>> '{paid,minor}')::bigint), 0)::bigint as whole
        from jsonb_array_elements(sale -> 'lines') line
    ) lines
    left join (
        select code, (terms #>> '{offer,off}')::bigint as off from coupons where code = sale #>> '{coupons,-1}'
    ) fixed on true
$$;

create or replace function note_coupon_sale() returns trigger
language plpgsql security definer set search_path from current as $$
declare
    sale jsonb := new.sale;
begin
    delete from coupon_sale where order_id = new.id;
    insert into coupon_sale
    select distinct new.id, code, new.placed_at, (sale #>> '{total,minor}')::bigint, coupon_discount(sale, code),
        sale #>> '{total,currency}'
    from jsonb_array_elements_text(sale -> 'coupons') code where sale ->> 'state' = 'paid';
    return null;
end $$;

update coupon_sale set discount = coupon_discount(sale::jsonb, code) from orders
where id = order_id and order_id in (select order_id from coupon_sale group by 1 having count(*) > 1);
