//! A file that the user names.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, ensure};

pub fn read(path: &Path, max_bytes: u64) -> anyhow::Result<Vec<u8>> {
    let name = path.display();
    let unreadable = || format!("cannot read {name}");
    let file = File::open(path).with_context(unreadable)?;
    let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
    if size <= max_bytes {
        bytes.reserve(size as usize);
        // A pipe claims to be empty.
        let read = file.take(max_bytes + 1).read_to_end(&mut bytes);
        read.with_context(unreadable)?;
    }
    ensure!(
        size.max(bytes.len() as u64) <= max_bytes,
        "{name} is larger than {} MB",
        max_bytes >> 20
    );
    Ok(bytes)
}
