fn main() -> std::process::ExitCode {
    knowledge::become_reader_if_asked();
    service::main::<tools::settings::ShopSettings>("worker", worker::run)
}
