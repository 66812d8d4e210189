//! What is bought together and what sells now, and from those what a customer may want next.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{PgPool, types::Json};

use crate::At;

/// Half-lives, in days.
const TOGETHER_FADES: f32 = 60.0;
const POPULARITY_FADES: f32 = 14.0;
const HABIT_FADES: f32 = 180.0;
const COMPANIONS: usize = 20;
/// What the best companion counts beside one fresh purchase, and what any product counts.
const COMPANION_WEIGHT: f32 = 0.3;
const BASE: f32 = 0.006;
const MAX_ORDERS: i64 = 200_000;
const MAX_BASKET: usize = 200;

/// The products of one order, each once.
#[derive(Clone, Debug)]
pub struct Basket {
    pub at: Timestamp,
    pub products: Vec<String>,
}

impl Basket {
    /// The latest paid orders of the last year.
    pub async fn of_the_shop(database: &PgPool, now: Timestamp) -> sqlx::Result<Vec<Self>> {
        let rows = sqlx::query_as(
            "select placed_at, product_ids
             from orders where placed_at > $1 - interval '1 year' and sale ->> 'state' = 'paid'
             order by placed_at desc limit $2",
        );
        Ok(Self::all(
            rows.bind(At(now))
                .bind(MAX_ORDERS)
                .fetch_all(database)
                .await?,
        ))
    }

    pub(crate) fn all(rows: Vec<(At, Vec<String>)>) -> Vec<Self> {
        rows.into_iter()
            .map(|(At(at), products)| Self { at, products })
            .collect()
    }

    fn weight(&self, half_life: f32, now: Timestamp) -> f32 {
        let days = now.duration_since(self.at).as_secs_f32().max(0.0) / 86_400.0;
        0.5_f32.powf(days / half_life)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Trend {
    /// 1 for the product that sells most at present.
    popularity: f32,
    /// Each with the cosine between its orders and this product's.
    companions: Vec<(String, f32)>,
}

#[derive(Debug, Default)]
pub struct Trends(HashMap<String, Trend>);

impl Trends {
    pub fn of(baskets: &[Basket], now: Timestamp) -> Self {
        let (mut ids, mut places) = (Vec::new(), HashMap::new());
        let mut place = |id| {
            *places.entry(id).or_insert_with(|| {
                ids.push(id);
                ids.len() - 1
            })
        };
        let contents: Vec<Vec<usize>> = baskets
            .iter()
            .map(|basket| {
                basket
                    .products
                    .iter()
                    .take(MAX_BASKET)
                    .map(&mut place)
                    .collect()
            })
            .collect();
        // A pair in a large order says less than a pair that was bought alone.
        let weights: Vec<f32> = baskets
            .iter()
            .map(|basket| {
                basket.weight(TOGETHER_FADES, now) / (basket.products.len() as f32).sqrt()
            })
            .collect();
        let (mut holders, mut mass, mut recent) = (
            vec![Vec::new(); ids.len()],
            vec![1.0_f32; ids.len()],
            vec![0.0; ids.len()],
        );
        for (basket, products) in contents.iter().enumerate() {
            let freshness = baskets[basket].weight(POPULARITY_FADES, now);
            for &product in products {
                holders[product].push(basket);
                mass[product] += weights[basket];
                recent[product] += freshness;
            }
        }
        let most = recent.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let mut shared = vec![0.0_f32; ids.len()];
        let trend = |product: usize| {
            let mut met = Vec::new();
            for &basket in &holders[product] {
                for &other in contents[basket].iter().filter(|&&other| other != product) {
                    if shared[other] == 0.0 {
                        met.push(other);
                    }
                    shared[other] += weights[basket];
                }
            }
            let cosine = |other: usize| {
                (
                    other,
                    std::mem::take(&mut shared[other]) / (mass[product] * mass[other]).sqrt(),
                )
            };
            let mut met: Vec<(usize, f32)> = met.into_iter().map(cosine).collect();
            if met.len() > COMPANIONS {
                met.select_nth_unstable_by(COMPANIONS, |a, b| b.1.total_cmp(&a.1));
            }
            let companions = met
                .iter()
                .take(COMPANIONS)
                .map(|&(other, cosine)| (ids[other].clone(), cosine));
            (
                ids[product].clone(),
                Trend {
                    popularity: recent[product] / most,
                    companions: companions.collect(),
                },
            )
        };
        Self((0..ids.len()).map(trend).collect())
    }

    pub async fn read(database: &PgPool) -> sqlx::Result<Self> {
        let rows: Vec<(String, Json<Trend>)> =
            sqlx::query_as("select product_id, trend from product_trend")
                .fetch_all(database)
                .await?;
        Ok(Self(
            rows.into_iter()
                .map(|(id, Json(trend))| (id, trend))
                .collect(),
        ))
    }

    pub async fn write(&self, database: &PgPool) -> sqlx::Result<()> {
        let mut transaction = database.begin().await?;
        sqlx::raw_sql("lock product_trend in exclusive mode; delete from product_trend")
            .execute(&mut *transaction)
            .await?;
        let insert = sqlx::query("insert into product_trend select * from json_each($1::json)");
        insert
            .bind(Json(&self.0))
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
    }

    pub fn products(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// How likely one customer is to want each product next.
#[derive(Clone, Debug, Default)]
pub struct Forecast {
    trends: Arc<Trends>,
    affinity: HashMap<String, f32>,
}

impl Forecast {
    pub fn new(trends: Arc<Trends>, own: &[Basket], now: Timestamp) -> Self {
        let mut affinity = HashMap::<String, f32>::new();
        for basket in own {
            for product in &basket.products {
                *affinity.entry(product.clone()).or_default() += basket.weight(HABIT_FADES, now);
            }
        }
        let mut companions = HashMap::<&String, f32>::new();
        for (trend, habit) in affinity
            .iter()
            .filter_map(|(id, habit)| Some((trends.0.get(id)?, habit)))
        {
            for (other, cosine) in &trend.companions {
                *companions.entry(other).or_default() += habit.sqrt() * cosine * cosine;
            }
        }
        let best = companions
            .values()
            .copied()
            .fold(f32::MIN_POSITIVE, f32::max);
        for (id, strength) in companions {
            *affinity.entry(id.clone()).or_default() += COMPANION_WEIGHT * strength / best;
        }
        Self { trends, affinity }
    }

    /// The customer's habit and what goes with it, weighed by what sells now.
    pub fn score(&self, product_id: &str) -> f32 {
        let popularity = self
            .trends
            .0
            .get(product_id)
            .map_or(0.0, |trend| trend.popularity);
        (self.affinity.get(product_id).unwrap_or(&0.0) + BASE) * (popularity + 0.001).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_companion_beats_a_best_seller_and_fresh_sales_beat_old_ones() {
        let day = |day: i64| Timestamp::from_second(day * 86_400).unwrap();
        let basket = |at, products: &str| Basket {
            at: day(at),
            products: products.split(' ').map(String::from).collect(),
        };
        let mut baskets = vec![basket(99, "tent pegs"); 3];
        baskets.extend(vec![basket(99, "socks"); 9]);
        baskets.extend(vec![basket(1, "sledge"); 30]);
        let forecast = Forecast::new(
            Trends::of(&baskets, day(100)).into(),
            &[basket(90, "tent")],
            day(100),
        );
        assert!(forecast.score("pegs") > forecast.score("socks"));
        assert!(forecast.score("socks") > forecast.score("sledge"));
    }
}
