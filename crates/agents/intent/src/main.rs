fn main() -> std::process::ExitCode {
    service::main::<shop_settings::ShopSettings>("intent", intent_agent::run)
}
