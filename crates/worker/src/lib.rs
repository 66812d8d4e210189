//! The shop's background jobs. Each does one bounded, repeat-safe round at a time, so any number of workers may run.

mod changes;
mod codes;
mod documents;
mod memory;
mod outside;
mod photos;
mod refunds;
mod tracking;

use std::time::Duration;

use backends::Bridge;
use bytes::Bytes;
use futures::future::LocalBoxFuture;
use jiff::Timestamp;
use quality::Quality;
use service::{Context, tools::Gate};
use store::{PgShop, personal_data};
use tools::{Store, settings::ShopSettings};

use self::refunds::Payer;

const SECOND: Duration = Duration::from_secs(1);
const TICKETS_A_ROUND: u32 = 200;

/// Stores those of the stream's messages that are not stored yet.
pub fn store_turns(
    quality: &Quality,
    messages: Vec<Bytes>,
) -> LocalBoxFuture<'_, anyhow::Result<()>> {
    Box::pin(async move {
        Ok(quality
            .store_turns(&messages, memory::may_hold_a_fact)
            .await?)
    })
}

pub fn run(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let database = &context.database;
    let settings: ShopSettings = context.settings.section()?;
    let demo = context.settings.demo;
    let store = Store::open(&context)?;
    let (gate, registry) = (Gate::new(&context, store.clone()), tools::registry());
    let records = PgShop::new(database.clone());
    let payer = Payer::new(&settings, demo)?;
    let change_webhook = changes::webhook(&settings)?;
    let code_webhook = codes::webhook(&settings.connections)?;
    let carriers =
        backends::carriers::Carriers::new(&settings.connections, &store.policy.time_zone)?;
    let tracking_interval = settings.connections.tracking_interval;
    let bridge = backends::open(&settings, demo)?.map(|it| Bridge::new(it, records.clone()));
    let base = knowledge::KnowledgeBase::new(database.clone());
    let quality = Quality::new(database.clone(), store.policy.time_zone.clone());
    let vision = photos::vision_model(&context.settings)?;
    let store_turns = |messages| store_turns(&quality, messages);
    let mut jobs = upkeep::jobs(&context, &gate, &registry, &store_turns)?;
    jobs.every(600 * SECOND, "drop the shop's old records", || async {
        let lifetimes = upkeep::lifetimes(&context.settings);
        Ok(personal_data::sweep(database, lifetimes).await?)
    });
    jobs.every(5 * SECOND, "lapse unpaid orders", || async {
        Ok(records
            .lapse_unpaid_orders(Timestamp::now())
            .await
            .map(drop)?)
    });
    jobs.every(60 * SECOND, "drop old carts and keys", || async {
        Ok(records.forget_old_carts_and_keys(Timestamp::now()).await?)
    });
    if let Some(bridge) = &bridge {
        bridge.check_database().await?;
        outside::add_jobs(&mut jobs, &context, bridge, settings.shop_sync_every);
    } else {
        changes::add_jobs(&mut jobs, &store.notices, change_webhook.as_ref());
        jobs.every(SECOND, "pay refunds", || {
            payer.pay_due(&records, Timestamp::now())
        });
        // A copy of an outside order stands still until someone asks about it, as would its parcels.
        jobs.every(60 * SECOND, "watch parcels", || async {
            Ok(records
                .report_troubled_parcels(&store.policy, TICKETS_A_ROUND, Timestamp::now())
                .await?)
        });
    }
    if let Some(webhook) = &code_webhook {
        jobs.every(SECOND / 2, "send codes", || {
            codes::send(&store, webhook, Timestamp::now())
        });
        jobs.every(600 * SECOND, "drop old codes", || async {
            Ok(store.passes.forget_old(Timestamp::now()).await?)
        });
    }
    if let Some(carriers) = &carriers {
        jobs.every(
            tracking_interval.min(60 * SECOND),
            "list parcels",
            || async { Ok(records.list_parcels_to_check(Timestamp::now()).await?) },
        );
        jobs.every(SECOND, "track parcels", || {
            tracking::check_due(&records, carriers, tracking_interval)
        });
    }
    jobs.every(
        600 * SECOND,
        "close refunded tickets and drop old photos",
        || async {
            records
                .close_refunded_tickets(TICKETS_A_ROUND, Timestamp::now())
                .await?;
            Ok(records.delete_old_photos(Timestamp::now()).await?)
        },
    );
    jobs.always("encode", || documents::encode(&context));
    jobs.every(SECOND, "load uploads", || documents::load_uploads(&base));
    jobs.every(5 * SECOND, "file precedents", || {
        documents::file_precedents(&base)
    });
    jobs.every(600 * SECOND, "drop old questions", || {
        documents::forget_old_usage(&base)
    });
    jobs.every(3600 * SECOND, "drop unused vectors", || async {
        Ok(retrieval::delete_unused(database).await?)
    });
    jobs.every(2 * SECOND, "count ratings and take-overs", || async {
        Ok(quality.count_feedback(Timestamp::now()).await?)
    });
    jobs.every(5 * SECOND, "check finished tickets", || async {
        Ok(quality.check_tickets(&*store.shop, &store.policy).await?)
    });
    if let Some(llm) = &vision {
        jobs.every(SECOND, "advise on photos", || photos::advise(&records, llm));
    }
    jobs.every(2 * SECOND, "remember sessions", || {
        memory::digest_sessions(&context, &*store.shop)
    });
    jobs.every(2 * SECOND, "remember orders and tickets", || {
        memory::digest_histories(database, &records)
    });
    jobs.every(3600 * SECOND, "drop old memories", || {
        memory::drop_old(database)
    });
    jobs.every(3600 * SECOND, "compute what is bought together", || {
        memory::compute_trends(database)
    });
    jobs.run().await;
    Ok(())
}
