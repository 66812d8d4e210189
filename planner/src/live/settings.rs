use service::Secret;

#[derive(clap::Args)]
pub struct TravelSettings {
    /// The travel planner's Open-Meteo servers, tried in order, or off.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "https://api.open-meteo.com"
    )]
    pub travel_weather: Vec<Secret>,
    /// The travel planner's Frankfurter servers, tried in order, or off.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "https://api.frankfurter.dev"
    )]
    pub travel_rates: Vec<Secret>,
    /// URLs or folders with the travel planner's live places, prices and flights, tried in order.
    #[arg(long, value_delimiter = ',')]
    pub travel_feeds: Vec<Secret>,
}
