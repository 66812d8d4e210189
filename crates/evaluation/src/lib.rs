//! Scoring the product on a merchant's own files.

mod conversations;
mod delivery;
mod intents;
mod recommendations;
mod retrieval;
mod shared;

use admin::Program;
use futures::future::LocalBoxFuture;
use service::Settings;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play TOML files of conversations, and check every reply
    Conversations(conversations::Arguments),
    /// Train the intent classifier on CSV files of text,label and score it
    Intents(intents::Arguments),
    /// Score how often the right passage comes first
    Retrieval(retrieval::Passages),
    /// Score how often a product question gets the fact that answers it
    Answers(retrieval::Pairs),
    /// Score the product search on judged queries
    Products(recommendations::Products),
    /// Score the forecast of customers' next orders on a purchase log
    NextOrder(recommendations::NextOrder),
    /// Score the delivery estimate on a history of orders
    Delivery(delivery::Arguments),
}

pub fn run(
    app: &dyn Program,
    command: Command,
    settings: Settings,
) -> LocalBoxFuture<'_, anyhow::Result<()>> {
    Box::pin(score(app, command, settings))
}

async fn score(app: &dyn Program, command: Command, settings: Settings) -> anyhow::Result<()> {
    match command {
        Command::Conversations(arguments) => conversations::run(app, arguments, &settings).await,
        Command::Intents(arguments) => intents::run(arguments, &settings).await,
        Command::Retrieval(arguments) => retrieval::passages(arguments, &settings).await,
        Command::Answers(arguments) => retrieval::answers(arguments, &settings).await,
        Command::Products(arguments) => recommendations::products(arguments, &settings).await,
        Command::NextOrder(arguments) => recommendations::next_order(arguments),
        Command::Delivery(arguments) => delivery::run(&arguments),
    }
}
