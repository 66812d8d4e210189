use std::process::ExitCode;

fn main() -> ExitCode {
    service::main::<tools::settings::ShopSettings>("after-sales", after_sales_agent::run)
}
