//! The flows that an operator keeps in `flows_dir`: each a folder `NAME/`, or a bare `NAME.toml`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use crate::Settings;

pub struct OwnFlow {
    pub name: String,
    /// Where `definition` was read.
    pub path: PathBuf,
    pub definition: String,
    /// The folder's `examples.csv`, if it has one.
    pub examples: Option<PathBuf>,
}

impl OwnFlow {
    pub fn all(settings: &Settings) -> anyhow::Result<Vec<Self>> {
        settings
            .flows_dir
            .as_deref()
            .map_or(Ok(Vec::new()), read_all)
    }
}

fn read_all(folder: &Path) -> anyhow::Result<Vec<OwnFlow>> {
    let mut flows = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        let name = name.to_string_lossy();
        let (name, path, examples) = match name.strip_suffix(".toml") {
            Some(name) => (name, path, None),
            // Kubernetes keeps a second copy of a mounted folder in a hidden one.
            None if name.starts_with('.') || !path.join("flow.toml").exists() => continue,
            None => (
                &*name,
                path.join("flow.toml"),
                Some(path.join("examples.csv")).filter(|file| file.exists()),
            ),
        };
        let definition = fs::read_to_string(&path);
        flows.push(OwnFlow {
            name: name.into(),
            definition: definition.with_context(|| format!("cannot read {}", path.display()))?,
            path,
            examples,
        });
    }
    flows.sort_by(|a, b| a.name.cmp(&b.name));
    for [a, b] in flows.array_windows() {
        let (first, second) = (a.path.display(), b.path.display());
        ensure!(a.name != b.name, "keep only one of {first} and {second}");
    }
    Ok(flows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(files: &[&str]) -> anyhow::Result<Vec<(String, bool)>> {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let flows = read_all(folder.path())?.into_iter();
        Ok(flows.map(|it| (it.name, it.examples.is_some())).collect())
    }

    #[test]
    fn folders_and_bare_files_are_flows_and_nothing_else_is() {
        let flows = ["c/flow.toml", "a.x/flow.toml", "a.x/examples.csv", "b.toml"];
        let others = ["README.md", "old/b.toml", "..data/flow.toml"];
        let expected = [("a.x", true), ("b", false), ("c", false)];
        assert_eq!(
            read(&[&flows[..], &others].concat()).unwrap(),
            expected.map(|(name, has_examples)| (name.to_owned(), has_examples))
        );
    }

    #[test]
    fn a_flow_in_both_forms_is_refused() {
        let error = read(&["a.toml", "a/flow.toml"]).unwrap_err();
        assert!(error.to_string().starts_with("keep only one of"), "{error}");
    }
}
