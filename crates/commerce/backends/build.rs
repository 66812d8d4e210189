const ROOT: &str = "../../../proto";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let contract = format!("{ROOT}/floorwalker/shop/v1/shop.proto");
    println!("cargo:rerun-if-changed={contract}");
    let descriptors = protox::compile([contract], [ROOT])?;
    Ok(tonic_prost_build::configure()
        .build_transport(false)
        .compile_fds(descriptors)?)
}
