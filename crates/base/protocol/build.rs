use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

const ROOT: &str = "../../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    let mut files = Vec::new();
    for package in ["floorwalker/v1", "floorwalker/bus/v1"] {
        println!("cargo:rerun-if-changed={ROOT}/{package}");
        for entry in fs::read_dir(PathBuf::from(ROOT).join(package))? {
            files.push(entry?.path());
        }
    }
    files.sort();
    let descriptors = protox::compile(files, [ROOT])?;
    let encoded = descriptors.encode_to_vec();
    fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"),
        &encoded,
    )?;
    tonic_prost_build::configure()
        .build_transport(false)
        .btree_map(".")
        .bytes(".floorwalker.bus")
        .boxed(".floorwalker.bus.v1.Envelope.kind.call")
        .boxed(".floorwalker.bus.v1.Envelope.kind.outcome")
        .boxed(".floorwalker.v1.ReplyEvent.event.reply")
        .compile_fds(descriptors)?;
    pbjson_build::Builder::new()
        .register_descriptors(&encoded)?
        .btree_map(["."])
        .emit_fields()
        .build(&[".floorwalker"])?;
    Ok(())
}
