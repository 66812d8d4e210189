fn main() -> std::process::ExitCode {
    service::main::<shop_settings::ShopSettings>("consult", consult_agent::run)
}
