fn main() -> std::process::ExitCode {
    service::main::<shop_settings::ShopSettings>("recommend", recommend_agent::run)
}
