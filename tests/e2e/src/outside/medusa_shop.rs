//! A real Medusa, from the folder that `make medusa` installs, stocked with some of the demo's goods.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::{Child, Command, Stdio},
};

use jiff::Timestamp;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use servers::OWNER;
use shop::{Money, Order, Product};
use sqlx::PgPool;
use store::{At, demo};

use crate::harness::{Shop, eventually, free_address, http};

const OTHER_EARPHONES: usize = 3;

pub struct Medusa {
    pub url: String,
    pub secret_key: String,
    publishable_key: String,
    region: Value,
    location: Value,
    delivery: Value,
    products: Vec<Product>,
    /// Medusa's id of each demo variant.
    variants: BTreeMap<String, Value>,
    database: PgPool,
    server: Child,
    /// Only its PostgreSQL is used.
    _host: Shop,
}

impl Drop for Medusa {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

async fn send(request: RequestBuilder) -> Value {
    let answer = request.send().await.unwrap();
    let (status, url) = (answer.status(), answer.url().clone());
    let body: Value = answer.json().await.unwrap();
    assert!(status.is_success(), "{url}: {body}");
    body
}

fn id(thing: &Value) -> &str {
    thing["id"].as_str().unwrap()
}

impl Medusa {
    pub async fn start() -> Self {
        let folder = std::env::var("MEDUSA_DIR").expect("run this with `make medusa`");
        let host = Shop::migrated(&[("demo", "false")]);
        let create = sqlx::raw_sql("create database medusa");
        create.execute(&host.database().await).await.unwrap();
        let mut database: reqwest::Url = host.servers.postgres_url(OWNER).unwrap().parse().unwrap();
        database.set_path("medusa");
        let medusa = |arguments: &[&str]| {
            let mut command = Command::new(format!("{folder}/node_modules/.bin/medusa"));
            command
                .args(arguments)
                .current_dir(&folder)
                .stdout(Stdio::null());
            command.env("DATABASE_URL", database.as_str());
            command.envs([
                ("NODE_ENV", "production"),
                ("MEDUSA_DISABLE_TELEMETRY", "true"),
            ]);
            command
        };
        let (email, password) = ("admin@example.com", "secret");
        for arguments in [&["db:migrate"][..], &["user", "-e", email, "-p", password]] {
            assert!(medusa(arguments).status().unwrap().success());
        }
        let pool = PgPool::connect(database.as_str()).await.unwrap();
        // Shoppers are heard to name an order only from four digits on.
        let numbering = sqlx::raw_sql("alter sequence order_display_id_seq restart 1001");
        numbering.execute(&pool).await.unwrap();
        let address = free_address();
        let (ip, port) = address.split_once(':').unwrap();
        let mut shop = Self {
            url: format!("http://{address}"),
            secret_key: String::new(),
            publishable_key: String::new(),
            region: Value::Null,
            location: Value::Null,
            delivery: Value::Null,
            products: demo::products().unwrap(),
            variants: BTreeMap::new(),
            database: pool,
            server: medusa(&["start", "--host", ip, "--port", port])
                .spawn()
                .unwrap(),
            _host: host,
        };
        let url = shop.url.clone();
        let health = async || http().get(format!("{url}/health")).send().await.ok();
        eventually("Medusa is up", health).await;
        let login = http().post(format!("{url}/auth/user/emailpass"));
        let login = send(login.json(&json!({"email": email, "password": password}))).await;
        let key = http().post(format!("{url}/admin/api-keys"));
        let key = key.bearer_auth(login["token"].as_str().unwrap());
        let key = send(key.json(&json!({"title": "Floorwalker", "type": "secret"}))).await;
        shop.secret_key = key["api_key"]["token"].as_str().unwrap().into();
        shop.open_for_business().await;
        shop
    }

    pub async fn get(&self, path: &str) -> Value {
        let request = http().get(format!("{}/admin/{path}", self.url));
        send(request.basic_auth(&self.secret_key, Some(""))).await
    }

    pub async fn admin(&self, path: &str, body: Value) -> Value {
        let request = http().post(format!("{}/admin/{path}", self.url));
        send(request.basic_auth(&self.secret_key, Some("")).json(&body)).await
    }

    async fn store(&self, path: &str, body: Value) -> Value {
        let request = http().post(format!("{}/store/{path}", self.url));
        let request = request.header("x-publishable-api-key", &self.publishable_key);
        send(request.json(&body)).await
    }

    async fn open_for_business(&mut self) {
        let channel = self.get("sales-channels").await["sales_channels"][0]["id"].take();
        let profile = self.get("shipping-profiles").await["shipping_profiles"][0]["id"].take();
        let keys = self.get("api-keys?type=publishable").await;
        self.publishable_key = keys["api_keys"][0]["token"].as_str().unwrap().into();
        let region = json!({"name": "China", "currency_code": "cny", "countries": ["cn"], "payment_providers": ["pp_system_default"]});
        self.region = self.admin("regions", region).await["region"]["id"].take();

        let made = self
            .admin("stock-locations", json!({"name": "Warehouse"}))
            .await;
        let at = |part| format!("stock-locations/{}/{part}", id(&made["stock_location"]));
        self.location = made["stock_location"]["id"].clone();
        self.admin(&at("sales-channels"), json!({"add": [channel]}))
            .await;
        self.admin(
            &at("fulfillment-providers"),
            json!({"add": ["manual_manual"]}),
        )
        .await;
        let set = json!({"name": "Delivery", "type": "shipping"});
        let set = self
            .admin(&at("fulfillment-sets?fields=*fulfillment_sets"), set)
            .await;
        let zones = format!(
            "fulfillment-sets/{}/service-zones",
            id(&set["stock_location"]["fulfillment_sets"][0])
        );
        let zone =
            json!({"name": "China", "geo_zones": [{"type": "country", "country_code": "cn"}]});
        let zone = self.admin(&zones, zone).await;
        let option = json!({
            "name": "云帆速运", "provider_id": "manual_manual", "shipping_profile_id": profile,
            "service_zone_id": zone["fulfillment_set"]["service_zones"][0]["id"],
            "price_type": "flat", "type": {"label": "Standard", "code": "standard"},
            "prices": [
                {"currency_code": "cny", "amount": 10},
                {"currency_code": "cny", "amount": 0, "rules": [{"attribute": "item_total", "operator": "gte", "value": 99}]},
            ],
        });
        self.delivery =
            self.admin("shipping-options", option).await["shipping_option"]["id"].take();

        let sold = demo::orders(&self.products, "", String::new, Timestamp::now()).unwrap();
        let sold = BTreeSet::from_iter(
            sold.into_iter()
                .map(|(_, it)| it.sale.lines[0].item.product_id.clone()),
        );
        let mut categories = BTreeMap::new();
        for (position, product) in self.products.clone().into_iter().enumerate() {
            if position > OTHER_EARPHONES && !sold.contains(&product.id) {
                continue;
            }
            let mut filed = Vec::new();
            for name in product.category.versions() {
                if !categories.contains_key(name) {
                    let category = json!({"name": name, "handle": format!("c{}", categories.len()), "is_active": true});
                    let made = self.admin("product-categories", category).await;
                    categories.insert(
                        name.to_owned(),
                        json!({"id": made["product_category"]["id"]}),
                    );
                }
                filed.push(categories[name].clone());
            }
            let listing = json!({
                "handle": product.id, "title": product.title.zh, "subtitle": product.title.en,
                "description": product.description.en, "status": "published", "categories": filed,
                "shipping_profile_id": profile, "sales_channels": [{"id": channel}],
            });
            self.add_product(&product, listing).await;
        }
    }

    async fn add_product(&mut self, product: &Product, mut listing: Value) {
        let mut values = BTreeMap::<_, BTreeSet<_>>::new();
        let mut variants = Vec::new();
        for variant in &product.variants {
            let options = variant.options.iter().map(|it| (&it.name.en, &it.value.en));
            for (name, value) in options.clone() {
                values.entry(name).or_default().insert(value);
            }
            let price: Value = Money::new(variant.price, demo::CURRENCY)
                .major()
                .parse()
                .unwrap();
            variants.push(json!({
                "title": variant.id, "options": BTreeMap::from_iter(options), "manage_inventory": true,
                "prices": [{"currency_code": "cny", "amount": price}],
            }));
        }
        let options = values
            .iter()
            .map(|(title, values)| json!({"title": title, "values": values}));
        (listing["options"], listing["variants"]) = (options.collect(), variants.into());
        let made = self
            .admin(
                "products?fields=*variants,*variants.inventory_items",
                listing,
            )
            .await;
        let mut levels = Vec::new();
        for variant in made["product"]["variants"].as_array().unwrap() {
            let item = &variant["inventory_items"][0]["inventory_item_id"];
            levels.push(json!({"inventory_item_id": item, "location_id": self.location, "stocked_quantity": 100}));
            self.variants.insert(
                variant["title"].as_str().unwrap().into(),
                variant["id"].clone(),
            );
        }
        self.admin(
            "inventory-items/location-levels/batch",
            json!({"create": levels}),
        )
        .await;
    }

    /// A new customer's id, and the numbers of those of the demo's orders that are `wanted`.
    pub async fn add_customer(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> (String, BTreeMap<String, String>) {
        let email = format!("{:x}@example.com", rand::random::<u64>());
        let customer = self.admin("customers", json!({"email": email})).await;
        let mut numbers = BTreeMap::new();
        for (name, order) in
            demo::orders(&self.products, "", String::new, Timestamp::now()).unwrap()
        {
            if wanted(&name) {
                numbers.insert(name, self.sell(&email, &order).await);
            }
        }
        (id(&customer["customer"]).into(), numbers)
    }

    /// Takes an order through checkout, payment and delivery, as far as `like` has come.
    async fn sell(&self, email: &str, like: &Order) -> String {
        let to = &like.sale.address;
        let cart = json!({
            "region_id": self.region, "email": email,
            "items": [{"variant_id": self.variants[&like.sale.lines[0].item.variant_id], "quantity": 1}],
            "shipping_address": {
                "first_name": to.recipient, "phone": to.phone, "address_1": to.line1, "city": to.city,
                "province": to.region, "country_code": "cn",
            },
        });
        let cart = self.store("carts?fields=id", cart).await["cart"].take();
        let at = |part| format!("carts/{}/{part}?fields=id,display_id", id(&cart));
        self.store(&at("shipping-methods"), json!({"option_id": self.delivery}))
            .await;
        let due = self
            .store("payment-collections", json!({"cart_id": cart["id"]}))
            .await;
        let sessions = format!(
            "payment-collections/{}/payment-sessions",
            id(&due["payment_collection"])
        );
        self.store(&sessions, json!({"provider_id": "pp_system_default"}))
            .await;
        let placed = self.store(&at("complete"), json!({})).await["order"].take();
        let at = |part: &str| format!("orders/{}{part}", id(&placed));
        let order = self.get(&at("")).await["order"].take();
        let payment = id(&order["payment_collections"][0]["payments"][0]);
        self.admin(&format!("payments/{payment}/capture"), json!({}))
            .await;

        for parcel in &like.parcels {
            let items = json!([{"id": order["items"][0]["id"], "quantity": 1}]);
            let packing = json!({"location_id": self.location, "items": items});
            let packed = self
                .admin(&at("/fulfillments?fields=*fulfillments"), packing)
                .await;
            let packed = id(&packed["order"]["fulfillments"][0]);
            let (number, url) = (
                format!("YF77{}", order["display_id"]),
                "https://carrier.example",
            );
            let labels =
                json!([{"tracking_number": number, "tracking_url": url, "label_url": url}]);
            let step = |step| at(&format!("/fulfillments/{packed}/{step}?fields=id"));
            self.admin(
                &step("shipments"),
                json!({"items": items, "labels": labels}),
            )
            .await;
            if parcel.has_arrived() {
                self.admin(&step("mark-as-delivered"), json!({})).await;
            }
            // No call sets a time in the past.
            let sql = "update fulfillment set shipped_at = $2, delivered_at = $3 where id = $1";
            let update = sqlx::query(sql).bind(packed).bind(At(parcel.shipped_at));
            let update = update.bind(parcel.delivered_at.map(At));
            update.execute(&self.database).await.unwrap();
        }
        let update = sqlx::query(r#"update "order" set created_at = $2 where id = $1"#);
        let update = update.bind(id(&placed)).bind(At(like.placed_at));
        update.execute(&self.database).await.unwrap();
        order["display_id"].to_string()
    }
}
