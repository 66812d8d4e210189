use std::process::ExitCode;

fn main() -> ExitCode {
    service::main::<shop_settings::ShopSettings>("after-sales", after_sales_agent::run)
}
