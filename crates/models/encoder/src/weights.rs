//! Tensors in a memory-mapped safetensors file.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use serde::Deserialize;

use crate::LoadError;

pub struct Weights {
    file: Mmap,
    data_start: usize,
    entries: HashMap<String, Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [usize; 2],
}

/// A tensor's place in the file, checked to be inside it.
pub struct Tensor {
    bytes: Range<usize>,
    value_size: usize,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        let file = File::open(path).map_err(LoadError::file(path))?;
        // SAFETY: model files are replaced by renaming and never written in place.
        let file = unsafe { Mmap::map(&file) }.map_err(LoadError::file(path))?;
        let header = file
            .split_first_chunk()
            .and_then(|(length, rest)| rest.get(..u64::from_le_bytes(*length) as usize))
            .ok_or_else(|| LoadError::file(path)("not a safetensors file"))?;
        let entries: HashMap<String, Entry> =
            serde_json::from_slice(header).map_err(LoadError::file(path))?;
        let entries = entries.into_iter().map(|(name, entry)| {
            let bare = name
                .trim_start_matches("bert.")
                .trim_start_matches("roberta.");
            (bare.to_owned(), entry)
        });
        Ok(Self {
            data_start: 8 + header.len(),
            entries: entries.collect(),
            file,
        })
    }

    pub fn find(&self, name: &str, shape: &[usize]) -> Result<Tensor, LoadError> {
        let unsupported = |fault: &str| LoadError::Unsupported(format!("tensor {name} {fault}"));
        let entry = self
            .entries
            .get(name)
            .ok_or_else(|| unsupported("is missing"))?;
        if entry.shape != shape {
            return Err(unsupported(&format!(
                "has the shape {:?}, not {shape:?}",
                entry.shape
            )));
        }
        let value_size = match entry.dtype.as_str() {
            "F32" => 4,
            "F16" => 2,
            other => return Err(unsupported(&format!("is {other}, not F32 or F16"))),
        };
        let [start, end] = entry
            .data_offsets
            .map(|offset| offset.saturating_add(self.data_start));
        let size = shape
            .iter()
            .fold(value_size, |size: usize, &side| size.saturating_mul(side));
        if self
            .file
            .get(start..end)
            .is_none_or(|bytes| bytes.len() != size)
        {
            return Err(unsupported("is cut short"));
        }
        Ok(Tensor {
            bytes: start..end,
            value_size,
        })
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, LoadError> {
        let mut values = Vec::new();
        self.append(
            &self.find(name, shape)?,
            0..shape.iter().product(),
            &mut values,
        );
        Ok(values)
    }

    /// Appends the tensor's values at `positions` to `output`.
    pub fn append(&self, tensor: &Tensor, positions: Range<usize>, output: &mut Vec<f32>) {
        let size = tensor.value_size;
        let bytes = &self.file[tensor.bytes.clone()][positions.start * size..positions.end * size];
        if size == 4 {
            output.extend(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|value| f32::from_le_bytes(*value)),
            );
        } else {
            output.extend(bytes.as_chunks().0.iter().map(|value| from_half(*value)));
        }
    }
}

/// Exact for every finite value: the multiplication moves the exponent's bias from 15 to 127.
fn from_half(bytes: [u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(bytes));
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 2f32.powi(112)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_half_precision_and_names_what_is_wrong() {
        let header = r#"{"bert.a":{"dtype":"F16","shape":[3],"data_offsets":[0,6]},
            "b":{"dtype":"F32","shape":[2],"data_offsets":[6,14]}}"#;
        let length = (header.len() as u64).to_le_bytes();
        let file = tempfile::NamedTempFile::new().unwrap();
        let values = [0x00, 0x3c, 0x00, 0xc1, 0x01, 0x00];
        std::fs::write(&file, [&length, header.as_bytes(), &values].concat()).unwrap();

        let weights = Weights::open(file.path()).unwrap();
        assert_eq!(
            weights.read("a", &[3]).unwrap(),
            [1.0, -2.5, 2f32.powi(-24)]
        );
        for (name, fault) in [("a", "shape"), ("b", "cut short"), ("c", "missing")] {
            assert!(
                weights
                    .read(name, &[2])
                    .unwrap_err()
                    .to_string()
                    .contains(fault)
            );
        }
    }
}
