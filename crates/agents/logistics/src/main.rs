use std::process::ExitCode;

fn main() -> ExitCode {
    service::main::<shop_settings::ShopSettings>("logistics", logistics_agent::run)
}
