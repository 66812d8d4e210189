fn main() -> std::process::ExitCode {
    service::main::<tools::settings::ShopSettings>("recommend", recommend_agent::run)
}
