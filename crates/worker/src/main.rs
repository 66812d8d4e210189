fn main() -> std::process::ExitCode {
    service::main::<shop_settings::ShopSettings>("worker", worker::run)
}
