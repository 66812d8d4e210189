//! Tensors in a safetensors file, mapped into memory or built into the program.

use std::collections::HashMap;
use std::fs::File;
use std::ops::{Deref, Range};
use std::path::Path;

use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors, tensor::TensorInfo};

use crate::LoadError;

pub struct Weights {
    file: Box<dyn Deref<Target = [u8]> + Send + Sync>,
    data_start: usize,
    tensors: HashMap<String, TensorInfo>,
    pub notes: HashMap<String, String>,
}

/// A tensor's place in the file.
pub struct Tensor {
    bytes: Range<usize>,
    value_size: usize,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        let file = File::open(path).map_err(LoadError::file(path))?;
        // SAFETY: model files are replaced by renaming and never written in place.
        let file = unsafe { Mmap::map(&file) }.map_err(LoadError::file(path))?;
        Self::of(file).map_err(LoadError::file(path))
    }

    pub fn of(file: impl Deref<Target = [u8]> + Send + Sync + 'static) -> Result<Self, String> {
        let (_, header) = SafeTensors::read_metadata(&file)
            .map_err(|error| format!("not a whole safetensors file ({error})"))?;
        let tensors = header.tensors().into_iter().map(|(name, tensor)| {
            let bare = name
                .trim_start_matches("bert.")
                .trim_start_matches("roberta.");
            (bare.to_owned(), tensor.clone())
        });
        Ok(Self {
            data_start: file.len() - header.data_len(),
            tensors: tensors.collect(),
            notes: header.metadata().clone().into_iter().flatten().collect(),
            file: Box::new(file),
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    pub fn find(&self, name: &str, shape: &[usize]) -> Result<Tensor, LoadError> {
        let unsupported = |fault: &str| LoadError::Unsupported(format!("tensor {name} {fault}"));
        let tensor = self
            .tensors
            .get(name)
            .ok_or_else(|| unsupported("is missing"))?;
        if tensor.shape != shape {
            return Err(unsupported(&format!(
                "has the shape {:?}, not {shape:?}",
                tensor.shape
            )));
        }
        let value_size = match tensor.dtype {
            Dtype::F32 => 4,
            Dtype::F16 => 2,
            Dtype::I8 if self.has(&format!("{name}.scale")) => 1,
            other => return Err(unsupported(&format!("is {other}, not F32 or F16"))),
        };
        let (start, end) = tensor.data_offsets;
        Ok(Tensor {
            bytes: self.data_start + start..self.data_start + end,
            value_size,
        })
    }

    /// A matrix of bytes has a scale for each row.
    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, LoadError> {
        let (tensor, mut values) = (self.find(name, shape)?, Vec::new());
        self.append(&tensor, 0..shape.iter().product(), &mut values);
        if let (1, &[rows, columns]) = (tensor.value_size, shape) {
            let scales = self.read(&format!("{name}.scale"), &[rows])?;
            for (row, scale) in values.chunks_exact_mut(columns).zip(scales) {
                row.iter_mut().for_each(|value| *value *= scale);
            }
        }
        Ok(values)
    }

    /// Appends the tensor's values at `positions` to `output`.
    pub fn append(&self, tensor: &Tensor, positions: Range<usize>, output: &mut Vec<f32>) {
        let size = tensor.value_size;
        let bytes = &self.file[tensor.bytes.clone()][positions.start * size..positions.end * size];
        match size {
            1 => output.extend(bytes.iter().map(|byte| f32::from(byte.cast_signed()))),
            2 => output.extend(bytes.as_chunks().0.iter().map(|value| from_half(*value))),
            _ => output.extend(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|value| f32::from_le_bytes(*value)),
            ),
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
            "b":{"dtype":"U8","shape":[2],"data_offsets":[6,8]}}"#;
        let length = (header.len() as u64).to_le_bytes();
        let file = tempfile::NamedTempFile::new().unwrap();
        let values = [0x00, 0x3c, 0x00, 0xc1, 0x01, 0x00, 7, 7];
        let whole = [&length, header.as_bytes(), &values].concat();
        for cut in 0..whole.len() {
            std::fs::write(&file, &whole[..cut]).unwrap();
            let error = Weights::open(file.path()).err().unwrap();
            assert!(error.to_string().contains("not a whole safetensors file"));
        }
        std::fs::write(&file, whole).unwrap();

        let weights = Weights::open(file.path()).unwrap();
        assert_eq!(
            weights.read("a", &[3]).unwrap(),
            [1.0, -2.5, 2f32.powi(-24)]
        );
        for (name, fault) in [("a", "shape"), ("b", "is U8"), ("c", "missing")] {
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
