//! Customers and their saved payment methods.

use async_trait::async_trait;
use jiff::Timestamp;
use shop::{Address, Customer, Customers, Money, Refusal, ShopResult, notice::Notice};
use sqlx::{PgConnection, PgExecutor, types::Json};

use super::{Begun, PgShop, notices::notify};

#[async_trait]
impl Customers for PgShop {
    async fn customer(&self, id: &str) -> ShopResult<Option<Customer>> {
        read_customer(&mut *self.lines.take().await?, id).await
    }

    async fn is_vip(&self, id: &str) -> ShopResult<bool> {
        let vip = sqlx::query_scalar("select vip from customers where id = $1").bind(id);
        Ok(vip
            .fetch_optional(&mut *self.lines.take().await?)
            .await?
            .unwrap_or(false))
    }

    async fn save_address(
        &self,
        key: &str,
        customer_id: &str,
        address: &Address,
        now: Timestamp,
    ) -> ShopResult<()> {
        address.check()?;
        let Begun::Fresh(mut effect) = self.begin_effect::<()>(key, "save_address", now).await?
        else {
            return Ok(());
        };
        sqlx::query(
            "insert into customers (id, address) values ($1, $2)
             on conflict (id) do update set address = $2",
        )
        .bind(customer_id)
        .bind(Json(address))
        .execute(effect.db())
        .await?;
        notify(effect.db(), Notice::saved_address(customer_id, address)).await?;
        effect.commit(()).await
    }
}

pub(super) async fn read_customer(
    db: impl PgExecutor<'_>,
    id: &str,
) -> ShopResult<Option<Customer>> {
    let found: Option<Json<Customer>> = sqlx::query_scalar(
        "select to_jsonb(customers) || jsonb_build_object('payment_methods', array(
             select jsonb_build_object('id', id, 'kind', kind, 'label', label, 'balance',
                 (select jsonb_build_object('minor', balance, 'currency', currency)
                  from shop where balance is not null))
             from payment_methods where customer_id = $1 order by id))
         from customers where id = $1",
    )
    .bind(id)
    .fetch_optional(db)
    .await?;
    Ok(found.map(|customer| customer.0))
}

/// Stores customers as they are, for the demo and tests.
pub async fn upsert_customers(db: &mut PgConnection, customers: &[Customer]) -> ShopResult<()> {
    for batch in customers.chunks(1000) {
        sqlx::query(
            "with saved as (
                 insert into customers select * from jsonb_populate_recordset(null::customers, $1)
                 on conflict (id) do update set name = excluded.name, email = excluded.email,
                     vip = excluded.vip, address = excluded.address
             )
             insert into payment_methods (customer_id, id, kind, label, balance)
             select customer ->> 'id', method ->> 'id', method ->> 'kind',
                 coalesce(method ->> 'label', ''), (method #>> '{balance,minor}')::bigint
             from jsonb_array_elements($1) customer,
                 jsonb_array_elements(customer -> 'payment_methods') method
             on conflict (customer_id, id) do update set
                 kind = excluded.kind, label = excluded.label, balance = excluded.balance",
        )
        .bind(Json(batch))
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

/// Credits a method that holds a balance, or debits it when `amount` is negative. A method
/// without a balance is left as it is.
pub async fn move_balance(
    db: &mut PgConnection,
    customer_id: &str,
    method_id: &str,
    amount: Money,
) -> ShopResult<()> {
    let moved = sqlx::query(
        "update payment_methods set balance = balance + $3
         where customer_id = $1 and id = $2 and (balance is null or balance + $3 >= 0)",
    );
    let moved = moved
        .bind(customer_id)
        .bind(method_id)
        .bind(amount.minor)
        .execute(db)
        .await?;
    match moved.rows_affected() {
        0 if amount.minor < 0 => Err(Refusal::BalanceTooLow.into()),
        0 => Err(Refusal::NoSuchPaymentMethod.into()),
        _ => Ok(()),
    }
}
