//! Owns buffers that shaders access only by device address.

use bytemuck::Pod;

use super::{Address, Buffer, Gpu};
use crate::Result;

/// Keeps buffers of any element type alive while their addresses are in use.
pub(crate) struct BufferSet {
    pub gpu: Gpu,
    buffers: Vec<Box<dyn Send + Sync>>,
}

impl BufferSet {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), buffers: Vec::new() }
    }

    fn insert<T: Send + Sync + 'static>(&mut self, buffer: Buffer<T>) -> Address {
        let address = buffer.address();
        self.buffers.push(Box::new(buffer));
        address
    }

    pub fn allocate_zeroed<T: Pod + Send + Sync>(&mut self, name: &'static str, len: usize) -> Result<Address> {
        Ok(self.insert(self.gpu.buffer::<T>(name, len)?))
    }

    /// Returns a null address if `contents` is empty.
    pub fn upload<T: Pod + Send + Sync>(&mut self, name: &'static str, contents: &[T]) -> Result<Address> {
        Ok(if contents.is_empty() { Address::default() } else { self.insert(self.gpu.buffer_from(name, contents)?) })
    }
}
