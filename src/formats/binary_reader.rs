//! Bounds-checked reads of little-endian records and arrays.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use bytemuck::Pod;
use rayon::prelude::*;

use super::error::{Result, invalid};

const _: () = assert!(cfg!(target_endian = "little"), "binary grooms are read and written in the host's byte order");

const PAGE_BYTES: usize = 4096;
const PAGES_PER_TASK: usize = 512;

/// A binary file reader that never allocates more than the number of bytes remaining.
pub(super) struct BinaryFile {
    file: BufReader<File>,
    size: u64,
    position: u64,
}

impl BinaryFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        Ok(Self { size: file.metadata()?.len(), file: BufReader::new(file), position: 0 })
    }

    pub fn remaining(&self) -> u64 {
        self.size.saturating_sub(self.position)
    }

    pub fn seek(&mut self, position: u64) -> Result<&mut Self> {
        self.position = self.file.seek(SeekFrom::Start(position.min(self.size)))?;
        Ok(self)
    }

    /// Fails unless `count` values of `T` remain. `field` names them in the message.
    pub fn ensure_remaining<T>(&self, count: usize, field: &str) -> Result<()> {
        let required = count as u128 * size_of::<T>() as u128;
        let remaining = self.remaining();
        if required > remaining.into() {
            return Err(invalid!(
                "is truncated or corrupt: expected {required} bytes of {field}, but {remaining} remain"
            ));
        }
        Ok(())
    }

    pub fn read_value<T: Pod>(&mut self, field: &str) -> Result<T> {
        Ok(self.read_array(1, field)?[0])
    }

    /// Reads an `i32` count, and rejects a negative one. `field` names it in the message.
    pub fn read_count(&mut self, field: &str) -> Result<usize> {
        let count: i32 = self.read_value(field)?;
        usize::try_from(count).map_err(|_| invalid!("has a negative {field} ({count})"))
    }

    pub fn read_to_end(&mut self) -> Result<Vec<u8>> {
        self.read_array(self.remaining() as usize, "data")
    }

    pub fn read_array<T: Pod>(&mut self, count: usize, field: &str) -> Result<Vec<T>> {
        self.ensure_remaining::<T>(count, field)?;
        let mut values = bytemuck::zeroed_vec(count);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        // Pre-fault the pages in parallel: page faults take longer than the copy.
        bytes.par_chunks_exact_mut(PAGE_BYTES).with_min_len(PAGES_PER_TASK).for_each(|page| page[0] = 0);
        self.file.read_exact(bytes)?;
        self.position += size_of_val(values.as_slice()) as u64;
        Ok(values)
    }
}

/// A cursor over the unread bytes of a buffer.
#[derive(Clone, Copy)]
pub(super) struct ByteCursor<'a>(pub &'a [u8]);

impl<'a> ByteCursor<'a> {
    pub fn read_bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        let remaining = self.0.len();
        self.0
            .split_off(..length)
            .ok_or_else(|| invalid!("is truncated or corrupt: expected {length} bytes, but {remaining} remain"))
    }

    pub fn read_value<T: Pod>(&mut self) -> Result<T> {
        self.read_bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn read_string(&mut self, length: usize) -> Result<String> {
        Ok(String::from_utf8_lossy(self.read_bytes(length)?).into_owned())
    }
}
