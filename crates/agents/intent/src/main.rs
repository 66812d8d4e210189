fn main() -> std::process::ExitCode {
    service::main::<tools::settings::ShopSettings>("intent", intent_agent::run)
}
