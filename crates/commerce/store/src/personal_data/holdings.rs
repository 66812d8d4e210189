//! Every place in a shop that holds something of a customer's, in the order in which it is erased.

use base64::{Engine, engine::general_purpose::STANDARD};
use history::personal_data::{
    Fate::{Anonymise, Delete, Keep},
    Holding, encoded, holding, own,
};

const OWN: &str = "customer_id = $1";
const OF_TICKETS: &str = "ticket_id in (select id from tickets where customer_id = $1)";
const OF_ORDERS: &str = "order_id in (select id from orders where customer_id = $1)";

#[rustfmt::skip]
pub const HOLDINGS: &[Holding] = &[
    // Conversations. A question that others asked too is no longer one person's.
    own("unanswered_questions"),
    own("channel_messages"),
    own("session_outcome"),
    own("review"),
    own("knowledge_sessions"),
    own("ended_session"),

    // Who they are and what is known of them.
    holding("order_passes", "$1 in (customer_id, guest_id)", Delete),
    own("wechat_users"),
    own("trip_expense"),
    own("trip_version"),
    own("traveller"),
    own("customer_fact"),
    own("memory_erasure"),
    holding("carts", "owner = $1", Delete),

    // Tickets stay when they move money, or when the shop still owes the customer something.
    encoded("photos", "jpeg", |bytes| Ok(STANDARD.encode(bytes).into())),
    holding("precedents", OF_TICKETS, Delete),
    holding("payouts", OF_TICKETS, Keep),
    holding("tickets",
        "customer_id = $1 and (coalesce(terms ->> 'refund', terms ->> 'surcharge') is not null
             or order_id is not null and state not in ('closed', 'rejected', 'withdrawn'))",
        Anonymise(
            "customer_id = $2,
             terms = jsonb_set(terms, '{request}',
                 (terms -> 'request') || jsonb_build_object('customer_id', $2, 'note', '', 'photo_ids', '[]'::jsonb)),
             steps = (select jsonb_agg(step || '{\"why\": \"\"}' order by n) from jsonb_array_elements(steps) with ordinality s (step, n))")),
    own("tickets"),

    // A payment's key must stay, or its notice could be replayed against another order.
    holding("shop_effects", "kind = 'record_payment' and result ->> 'customer_id' = $1",
        Anonymise("result = result || jsonb_build_object('customer_id', $2, 'sale', anonymous_sale(result -> 'sale'), 'parcels', '[]'::jsonb)")),
    holding("shop_effects", "jsonb_path_exists(result, 'strict $.** ? (@.customer_id == $id)', jsonb_build_object('id', $1), true)", Delete),

    // The warehouse must still hear of a change to an order. With its body gone, staff get it as a task.
    holding("change_notices", "customer_id = $1 and order_id is not null and done_at is null",
        Anonymise("customer_id = $2, body = null, task_at = now(), told = true,
                   earlier = jsonb_set(earlier, '{sale}', anonymous_sale(earlier -> 'sale'))")),
    own("change_notices"),

    // An invoice is a tax record, and the law wants it as it was issued.
    holding("invoices", OF_ORDERS, Keep),
    holding("coupon_uses", OWN, Anonymise("customer_id = $2")),
    holding("orders", OWN, Anonymise(
        "customer_id = $2,
         sale = case when awaits_shipping(sale::jsonb, parcels::jsonb) then sale else anonymous_sale(sale::jsonb)::json end,
         parcels = (select coalesce(json_agg(parcel - 'latest_scan' order by n), '[]')
                    from jsonb_array_elements(parcels::jsonb) with ordinality p (parcel, n))")),
    // A balance is money that the shop owes.
    holding("payment_methods", "customer_id = $1 and balance is not null", Anonymise("customer_id = $2, label = ''")),
    own("payment_methods"),
    holding("customers", "id = $1", Delete),
    own("history_change"),
];
