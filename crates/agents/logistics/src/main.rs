use std::process::ExitCode;

fn main() -> ExitCode {
    service::main::<tools::settings::ShopSettings>("logistics", logistics_agent::run)
}
