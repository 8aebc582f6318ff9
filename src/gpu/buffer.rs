//! Typed buffers, which shaders access by device address.

use std::marker::PhantomData;

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::memory::{PendingInit, Resource};
use super::{Address, Gpu};
use crate::Result;

/// A resource that is retired at the start of the frame after it drops.
pub(super) struct OwnedResource {
    pub gpu: Gpu,
    pub resource: Resource,
}

impl Drop for OwnedResource {
    fn drop(&mut self) {
        self.gpu.0.dropped.lock().push(std::mem::take(&mut self.resource));
    }
}

/// An array in GPU memory. It may be dropped while frames that use it are in flight.
pub struct Buffer<T> {
    owned: OwnedResource,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The address of the first element.
    pub fn address(&self) -> Address {
        self.owned.resource.address
    }

    /// The address of an element.
    pub(crate) fn address_of(&self, index: usize) -> Address {
        self.address().offset((index * size_of::<T>()) as u64)
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.owned.gpu
    }

    /// The Vulkan handle.
    pub fn handle(&self) -> vk::Buffer {
        self.owned.resource.buffer
    }
}

/// A buffer that the GPU writes and the CPU reads.
pub struct Readback<T>(Buffer<T>);

impl<T: Pod> Readback<T> {
    /// The buffer, to write from a shader or copy into.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.0
    }

    /// A copy of the contents. They are valid once the commands that write them have finished.
    pub fn read(&self) -> Vec<T> {
        let bytes = self.0.owned.resource.allocation.mapped_slice().expect("read-back memory is host-visible");
        bytemuck::pod_collect_to_vec(&bytes[..self.0.len * size_of::<T>()])
    }
}

impl Gpu {
    /// Creates a zero-initialised buffer of `len` elements. `name` appears in [`Gpu::memory`] and in errors.
    pub fn buffer<T: Pod>(&self, name: &'static str, len: usize) -> Result<Buffer<T>> {
        let buffer = self.allocate_buffer(name, len, MemoryLocation::GpuOnly)?;
        self.0.memory.lock().pending_inits.push(PendingInit::Buffer {
            buffer: buffer.handle(),
            bytes: 0,
            staging: None,
        });
        Ok(buffer)
    }

    /// Creates a buffer with `contents`. The copy is recorded before the next pass.
    pub fn buffer_from<T: Pod>(&self, name: &'static str, contents: &[T]) -> Result<Buffer<T>> {
        if contents.is_empty() {
            return self.buffer(name, 0);
        }
        let buffer = self.allocate_buffer(name, contents.len(), MemoryLocation::GpuOnly)?;
        let bytes = size_of_val(contents) as u64;
        let staging = Some(self.create_staging_buffer(bytemuck::cast_slice(contents))?);
        self.0.memory.lock().pending_inits.push(PendingInit::Buffer { buffer: buffer.handle(), bytes, staging });
        Ok(buffer)
    }

    /// Creates a zero-initialised buffer that the CPU can read.
    pub fn readback<T: Pod>(&self, name: &'static str, len: usize) -> Result<Readback<T>> {
        let mut buffer = self.allocate_buffer(name, len, MemoryLocation::GpuToCpu)?;
        buffer.owned.resource.mapped_bytes().fill(0);
        Ok(Readback(buffer))
    }

    /// Grows `slot` to at least `len` elements, discarding its contents if it grows, and returns the buffer.
    pub(crate) fn reserve<'a, T: Pod>(
        &self,
        slot: &'a mut Option<Buffer<T>>,
        name: &'static str,
        len: usize,
    ) -> Result<&'a Buffer<T>> {
        Ok(match slot.take().filter(|buffer| buffer.len >= len) {
            Some(buffer) => slot.insert(buffer),
            None => slot.insert(self.buffer(name, len)?),
        })
    }

    /// As [`Gpu::reserve`], for a `len` that rises from frame to frame: a buffer that grows gets 1.5 × `len` elements.
    pub(crate) fn reserve_amortised<'a, T: Pod>(
        &self,
        slot: &'a mut Option<Buffer<T>>,
        name: &'static str,
        len: usize,
    ) -> Result<&'a Buffer<T>> {
        let must_grow = slot.as_ref().is_some_and(|buffer| (1..len).contains(&buffer.len));
        self.reserve(slot, name, if must_grow { len + len / 2 } else { len })
    }

    pub(super) fn create_staging_buffer(&self, bytes: &[u8]) -> Result<Resource> {
        // `GpuToCpu` selects system memory. The BAR heap that `CpuToGpu` prefers can be as small as 256 MB.
        let mut staging =
            self.0.memory.lock().create_buffer("staging", bytes.len() as u64, MemoryLocation::GpuToCpu)?;
        staging.mapped_bytes()[..bytes.len()].copy_from_slice(bytes);
        Ok(staging)
    }

    fn allocate_buffer<T>(&self, name: &'static str, len: usize, location: MemoryLocation) -> Result<Buffer<T>> {
        let resource =
            self.0.memory.lock().create_buffer(name, (len as u64).saturating_mul(size_of::<T>() as u64), location)?;
        Ok(Buffer { owned: OwnedResource { gpu: self.clone(), resource }, len, element: PhantomData })
    }
}
