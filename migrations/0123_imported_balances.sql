-- The balance that the last import wrote. One that differs from it has been spent or refunded to here since.
alter table payment_methods add imported_balance bigint;
