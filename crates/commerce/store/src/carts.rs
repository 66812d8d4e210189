//! Carts and checkout. A cart's row lock puts one customer's edits and checkouts in order.

use async_trait::async_trait;
use jiff::Timestamp;
use shop::{
    Address, Bill, Cart, CartEdit, CartLine, Carts, Checkout, CheckoutTerms, CouponFault, Item,
    Line, Money, Order, Product, Refusal, Sale, SaleState, ShopResult, notice::Notice,
};
use sqlx::{PgConnection, types::Json};

use super::{
    At, Begun, PgShop,
    catalogue::{read_currency, read_products_of_variants},
    move_stock,
    notices::notify,
    orders::{insert_order, next_order_id},
    sales::{held_coupons, read_rules, spend_coupons},
};

/// The oldest code makes room for a new one.
const MAX_CODES: usize = 10;
/// Unpaid orders hold stock, so one customer cannot pile them up.
const MAX_UNPAID_ORDERS: i64 = 5;

#[derive(Default, sqlx::FromRow)]
struct Contents {
    lines: Json<Vec<CartLine>>,
    codes: Vec<String>,
}

#[async_trait]
impl Carts for PgShop {
    async fn cart(&self, owner: &str, now: Timestamp) -> ShopResult<Cart> {
        let mut db = self.lines.take().await?;
        let query = sqlx::query_as("select lines, codes from carts where owner = $1").bind(owner);
        let contents = query.fetch_optional(&mut *db).await?.unwrap_or_default();
        price(&mut db, owner, &contents, now).await
    }

    async fn edit_cart(
        &self,
        key: &str,
        owner: &str,
        edits: &[CartEdit],
        now: Timestamp,
    ) -> ShopResult<Cart> {
        if let Begun::Fresh(mut effect) = self.begin_effect::<()>(key, "edit_cart", now).await? {
            let db = effect.db();
            let mut contents = lock(db, owner, now).await?;
            for edit in edits {
                edit.apply(&mut contents.lines)?;
                check(db, owner, &mut contents, edit, now).await?;
            }
            save(db, owner, &contents).await?;
            effect.commit(()).await?;
        }
        self.cart(owner, now).await
    }

    async fn checkout(
        &self,
        customer_id: &str,
        _: Option<&Address>,
        now: Timestamp,
    ) -> ShopResult<Checkout> {
        let cart = self.cart(customer_id, now).await?;
        Ok(Checkout { cart, link: None })
    }

    async fn place_order(
        &self,
        key: &str,
        customer_id: &str,
        terms: &CheckoutTerms,
        now: Timestamp,
    ) -> ShopResult<Order> {
        let mut effect = match self.begin_effect(key, "place_order", now).await? {
            Begun::Fresh(effect) => effect,
            Begun::Repeat(order) => return Ok(order),
        };
        let db = effect.db();
        terms.address.check()?;
        let contents = lock(db, customer_id, now).await?;
        let bill = price(db, customer_id, &contents, now).await?.bill;
        if bill.lines.is_empty() || CheckoutTerms::new(&bill, terms.address.clone()) != *terms {
            return Err(Refusal::TermsChanged.into());
        }
        check_unpaid_orders(db, customer_id).await?;
        let due_by = now + read_rules(&mut *db).await?.time_to_pay();
        let mut sale = Sale {
            state: SaleState::Unpaid { due_by },
            coupons: bill.coupon_codes(),
            discounts: bill.discounts_by_code(),
            shipping_fee: bill.shipping_fee,
            shipping_tax: bill.shipping_tax,
            total: bill.total,
            ..Sale::paid(bill.total.currency, bill.lines, terms.address.clone())?
        };
        sale.balance(due_by)?;
        let id = next_order_id(db).await?;
        let customer_id = customer_id.to_owned();
        let order = Order {
            id,
            customer_id,
            placed_at: now,
            sale,
            parcels: Vec::new(),
        };
        insert_order(db, &order).await?;
        spend_coupons(db, &order.id, &order.customer_id, &order.sale.coupons).await?;
        let taken = terms
            .lines
            .iter()
            .map(|line| (&*line.variant_id, -i64::from(line.quantity)));
        move_stock(db, &taken.collect::<Vec<_>>()).await?;
        save(
            db,
            &order.customer_id,
            &Contents {
                lines: Json::default(),
                ..contents
            },
        )
        .await?;
        keep_first_address(db, &order).await?;
        notify(db, Notice::placed(&order)).await?;
        effect.commit(order).await
    }
}

impl PgShop {
    /// Empties the cart for an order that an outside shop is about to place, once for the key.
    /// A second checkout of the same cart is refused.
    pub async fn take_cart(&self, key: &str, owner: &str, now: Timestamp) -> ShopResult<()> {
        let Begun::Fresh(mut effect) = self.begin_effect::<()>(key, "take_cart", now).await? else {
            return Ok(());
        };
        let mut contents = lock(effect.db(), owner, now).await?;
        if std::mem::take(&mut contents.lines).is_empty() {
            return Err(Refusal::TermsChanged.into());
        }
        save(effect.db(), owner, &contents).await?;
        effect.commit(()).await
    }

    /// Puts back what the outside shop would not sell, unless a new cart has been started.
    pub async fn restore_cart(&self, owner: &str, lines: &[CartLine]) -> ShopResult<()> {
        let query = sqlx::query("update carts set lines = $2 where owner = $1 and lines = '[]'");
        query
            .bind(owner)
            .bind(Json(lines))
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

async fn lock(db: &mut PgConnection, owner: &str, now: Timestamp) -> ShopResult<Contents> {
    let query = sqlx::query_as(
        "insert into carts (owner, touched_at) values ($1, $2)
         on conflict (owner) do update set touched_at = $2 returning lines, codes",
    );
    Ok(query.bind(owner).bind(At(now)).fetch_one(db).await?)
}

async fn save(db: &mut PgConnection, owner: &str, contents: &Contents) -> ShopResult<()> {
    let query = sqlx::query("update carts set lines = $2, codes = $3 where owner = $1");
    query
        .bind(owner)
        .bind(&contents.lines)
        .bind(&contents.codes)
        .execute(db)
        .await?;
    Ok(())
}

/// Holds an edit that has just been applied to the stock, or takes in its code.
async fn check(
    db: &mut PgConnection,
    owner: &str,
    contents: &mut Contents,
    edit: &CartEdit,
    now: Timestamp,
) -> ShopResult<()> {
    match edit {
        CartEdit::Add(CartLine { variant_id, .. }) | CartEdit::Set(CartLine { variant_id, .. }) => {
            if let Some(line) = contents
                .lines
                .iter()
                .find(|line| line.variant_id == *variant_id)
            {
                let products =
                    read_products_of_variants(db, std::slice::from_ref(variant_id)).await?;
                let (_, variant) =
                    Product::find_variant(&products, variant_id).ok_or(Refusal::NoSuchProduct)?;
                variant.check_stock(line.quantity)?;
            }
        }
        CartEdit::EnterCode { code } => {
            let code = code.to_ascii_uppercase();
            let held = held_coupons(db, owner, std::slice::from_ref(&code), now).await?;
            let found = held.iter().find(|(coupon, _)| coupon.code == code);
            if let Some(fault) = found.map_or(Some(CouponFault::Unknown), |(_, fault)| *fault) {
                return Err(Refusal::CouponUnusable { fault }.into());
            }
            contents.codes.retain(|old| *old != code);
            contents.codes.insert(0, code);
            contents.codes.truncate(MAX_CODES);
        }
        CartEdit::Clear => {}
    }
    Ok(())
}

async fn price(
    db: &mut PgConnection,
    owner: &str,
    contents: &Contents,
    now: Timestamp,
) -> ShopResult<Cart> {
    let currency = read_currency(&mut *db)
        .await?
        .ok_or(Refusal::NoSuchProduct)?;
    let rules = read_rules(&mut *db).await?;
    let ids: Vec<String> = contents
        .lines
        .iter()
        .map(|line| line.variant_id.clone())
        .collect();
    let products = read_products_of_variants(&mut *db, &ids).await?;
    let held = held_coupons(db, owner, &contents.codes, now)
        .await?
        .into_iter();
    let coupons: Vec<_> = held
        .filter_map(|(c, fault)| fault.is_none().then_some(c))
        .collect();

    let (mut lines, mut short) = (Vec::new(), Vec::new());
    for wanted in contents.lines.iter() {
        let Some((product, variant)) = Product::find_variant(&products, &wanted.variant_id) else {
            continue;
        };
        let quantity = wanted.quantity.min(variant.stock.unwrap_or(u32::MAX));
        let item = Item::new(product, variant);
        if quantity < wanted.quantity {
            short.push(item.clone());
        }
        if quantity > 0 {
            let unit_price = Money::new(variant.price, currency);
            lines.push(Line {
                tax: rules.tax_on(&item),
                ..Line::new(lines.len() as u32 + 1, item, quantity, unit_price)?
            });
        }
    }
    let bill = Bill::best(currency, &lines, &coupons, &rules)?;
    Ok(Cart {
        hint: bill.hint(&coupons, &rules),
        bill,
        short,
        coupons,
    })
}

async fn check_unpaid_orders(db: &mut PgConnection, customer_id: &str) -> ShopResult<()> {
    let query = "select count(*) from orders where customer_id = $1 and due_by is not null";
    let unpaid: i64 = sqlx::query_scalar(query)
        .bind(customer_id)
        .fetch_one(db)
        .await?;
    if unpaid >= MAX_UNPAID_ORDERS {
        return Err(Refusal::TooManyUnpaid {
            limit: MAX_UNPAID_ORDERS,
        }
        .into());
    }
    Ok(())
}

async fn keep_first_address(db: &mut PgConnection, order: &Order) -> ShopResult<()> {
    sqlx::query(
        "insert into customers (id, address) values ($1, $2)
         on conflict (id) do update set address = $2 where customers.address is null",
    )
    .bind(&order.customer_id)
    .bind(Json(&order.sale.address))
    .execute(db)
    .await?;
    Ok(())
}
