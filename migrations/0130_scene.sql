-- A language model reads a message with the shopper's orders and tickets in view.
grant select on orders, tickets to floorwalker_intent;
