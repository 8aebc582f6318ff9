//! GPU memory: allocation, per-frame uploads, and destruction deferred until the frames in flight finish.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator};
use gpu_allocator::{AllocationError, MemoryLocation};

use super::image_info::make_subresource_range;
use super::{Address, HostDevice};
use crate::{Error, Result};

const MIN_UPLOAD_BLOCK_BYTES: usize = 64 << 10;

/// A buffer, an image and its view, or a pipeline replaced by hot reload, with its memory. Unused handles are null.
#[derive(Default)]
pub(super) struct Resource {
    pub name: &'static str,
    pub buffer: vk::Buffer,
    pub address: Address,
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub pipeline: vk::Pipeline,
    pub allocation: Allocation,
}

/// The clear, upload or layout transition of a new resource. The next pass records it.
pub(super) enum PendingInit {
    Buffer { buffer: vk::Buffer, bytes: u64, staging: Option<Resource> },
    Image { image: vk::Image, aspect: vk::ImageAspectFlags, extent: vk::Extent2D, staging: Option<Resource> },
}

/// A linear allocator over host-visible blocks, for one frame's uploads.
#[derive(Default)]
struct UploadArena {
    blocks: Vec<Resource>,
    block_index: usize,
    /// The number of bytes written to the block at `block_index`.
    used_bytes: usize,
}

pub(super) struct MemoryManager {
    pub frame: u64,
    pub frames_in_flight: usize,
    pub pending_inits: Vec<PendingInit>,
    device: ash::Device,
    allocator: Arc<Mutex<Allocator>>,
    queue_families: Vec<u32>,
    max_buffer_bytes: u64,
    /// Resources awaiting destruction, each with the last frame that may use it, oldest first.
    retired: VecDeque<(u64, Resource)>,
    /// One per frame in flight.
    arenas: Vec<UploadArena>,
    /// Uploads to append to the current block, batched because each small write to mapped memory is a bus transaction.
    unflushed_bytes: Vec<u8>,
    allocated_bytes: BTreeMap<&'static str, u64>,
}

impl MemoryManager {
    pub fn new(host: &HostDevice) -> Self {
        let mut queue_families = host.queue_families.to_vec();
        queue_families.sort_unstable();
        queue_families.dedup();
        Self {
            frame: 0,
            frames_in_flight: host.frames_in_flight,
            pending_inits: Vec::new(),
            device: host.device.clone(),
            allocator: host.allocator.clone(),
            queue_families,
            max_buffer_bytes: host.support.max_buffer_bytes,
            retired: VecDeque::new(),
            arenas: (0..host.frames_in_flight).map(|_| UploadArena::default()).collect(),
            unflushed_bytes: Vec::new(),
            allocated_bytes: BTreeMap::new(),
        }
    }

    pub fn begin_frame(&mut self) -> u64 {
        self.flush_uploads();
        self.frame += 1;
        let frame = self.frame;
        let delay = self.frames_in_flight as u64;
        while let Some((_, resource)) = self.retired.pop_front_if(|(last_frame, _)| *last_frame + delay <= frame) {
            self.free(resource);
        }
        let arena = self.current_arena();
        arena.block_index = 0;
        arena.used_bytes = 0;
        frame
    }

    pub fn list_allocated_bytes(&self) -> Vec<(&'static str, u64)> {
        self.allocated_bytes.iter().filter(|(_, bytes)| **bytes > 0).map(|(name, bytes)| (*name, *bytes)).collect()
    }

    pub fn create_buffer(&mut self, name: &'static str, bytes: u64, location: MemoryLocation) -> Result<Resource> {
        use vk::BufferUsageFlags as Usage;
        if bytes > self.max_buffer_bytes {
            return Err(Error::OutOfMemory { what: name, bytes: Some(bytes) });
        }
        let transfer = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default()
            .size(bytes.max(1).next_multiple_of(16))
            .usage(
                transfer
                    | Usage::STORAGE_BUFFER
                    | Usage::SHADER_DEVICE_ADDRESS
                    | Usage::INDIRECT_BUFFER
                    | Usage::INDEX_BUFFER,
            )
            .sharing_mode(self.sharing_mode())
            .queue_family_indices(&self.queue_families);
        // SAFETY: the size is within the device's limit, and the queue families are distinct and were checked by
        // `Gpu::new`.
        let buffer = unsafe { self.device.create_buffer(&info, None)? };
        // SAFETY: the buffer is new and unbound, and the allocation meets its requirements.
        self.bind_or_free(Resource { name, buffer, ..Default::default() }, |memory, resource| unsafe {
            let mut requirements = memory.device.get_buffer_memory_requirements(buffer);
            requirements.alignment = requirements.alignment.max(256);
            memory.allocate(resource, requirements, location)?;
            memory.device.bind_buffer_memory(buffer, resource.allocation.memory(), resource.allocation.offset())?;
            let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
            resource.address = Address(memory.device.get_buffer_device_address(&info));
            Ok(())
        })
    }

    pub fn create_image(
        &mut self,
        name: &'static str,
        info: vk::ImageCreateInfo,
        aspect: vk::ImageAspectFlags,
    ) -> Result<Resource> {
        let info = info.sharing_mode(self.sharing_mode()).queue_family_indices(&self.queue_families);
        let format = info.format;
        // SAFETY: `Gpu::create_image` checked the size, format, usage and sample count against the device.
        let image = unsafe { self.device.create_image(&info, None)? };
        // SAFETY: the image is new and unbound, the allocation meets its requirements, and the view matches it.
        self.bind_or_free(Resource { name, image, ..Default::default() }, |memory, resource| unsafe {
            memory.allocate(resource, memory.device.get_image_memory_requirements(image), MemoryLocation::GpuOnly)?;
            memory.device.bind_image_memory(image, resource.allocation.memory(), resource.allocation.offset())?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(make_subresource_range(aspect));
            resource.view = memory.device.create_image_view(&info, None)?;
            Ok(())
        })
    }

    /// Copies `bytes` to the upload arena. The address is valid for this frame, after [`Self::flush_uploads`].
    pub fn upload(&mut self, bytes: &[u8]) -> Result<Address> {
        loop {
            let unflushed_len = self.unflushed_bytes.len();
            let arena = self.current_arena();
            let Some(block) = arena.blocks.get_mut(arena.block_index) else {
                let size = bytes.len().next_power_of_two().max(MIN_UPLOAD_BLOCK_BYTES) as u64;
                let block = self.create_buffer("frame tables", size, MemoryLocation::CpuToGpu)?;
                self.current_arena().blocks.push(block);
                continue;
            };
            let start = arena.used_bytes + unflushed_len;
            let length = bytes.len().next_multiple_of(16);
            if start + length <= block.mapped_bytes().len() {
                let address = block.address.offset(start as u64);
                self.unflushed_bytes.extend_from_slice(bytes);
                self.unflushed_bytes.resize(unflushed_len + length, 0);
                return Ok(address);
            }
            self.flush_uploads();
            let arena = self.current_arena();
            arena.block_index += 1;
            arena.used_bytes = 0;
        }
    }

    pub fn flush_uploads(&mut self) {
        let arena = &mut self.arenas[self.frame as usize % self.frames_in_flight];
        if let Some(block) = arena.blocks.get_mut(arena.block_index) {
            block.mapped_bytes()[arena.used_bytes..][..self.unflushed_bytes.len()]
                .copy_from_slice(&self.unflushed_bytes);
            arena.used_bytes += self.unflushed_bytes.len();
            self.unflushed_bytes.clear();
        }
    }

    /// Frees a resource once no frame in flight can be using it.
    pub fn retire(&mut self, resource: Resource) {
        let init_index = self.pending_inits.iter().position(|init| match init {
            PendingInit::Buffer { buffer, .. } => *buffer == resource.buffer,
            PendingInit::Image { image, .. } => *image == resource.image,
        });
        if let Some(staging) = init_index.and_then(|index| self.pending_inits.swap_remove(index).into_staging()) {
            self.free(staging);
        }
        self.retired.push_back((self.frame, resource));
    }

    fn current_arena(&mut self) -> &mut UploadArena {
        &mut self.arenas[self.frame as usize % self.frames_in_flight]
    }

    fn sharing_mode(&self) -> vk::SharingMode {
        if self.queue_families.len() > 1 { vk::SharingMode::CONCURRENT } else { vk::SharingMode::EXCLUSIVE }
    }

    fn lock_allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `bind_memory` on a resource that has only its handle so far, and frees the resource if that fails.
    fn bind_or_free(
        &mut self,
        mut resource: Resource,
        bind_memory: impl FnOnce(&mut Self, &mut Resource) -> Result<()>,
    ) -> Result<Resource> {
        match bind_memory(self, &mut resource) {
            Ok(()) => Ok(resource),
            Err(error) => {
                self.free(resource);
                Err(error)
            }
        }
    }

    fn allocate(
        &mut self,
        resource: &mut Resource,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Result<()> {
        let name = resource.name;
        let desc = AllocationCreateDesc {
            name,
            requirements,
            location,
            linear: resource.image == vk::Image::null(),
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        resource.allocation = self.lock_allocator().allocate(&desc).map_err(|error| match error {
            AllocationError::OutOfMemory => Error::OutOfMemory { what: name, bytes: Some(requirements.size) },
            AllocationError::FailedToMap(_) => Error::Vulkan(vk::Result::ERROR_MEMORY_MAP_FAILED),
            other => Error::Invalid(format!("the allocator failed to allocate {name}: {other}")),
        })?;
        *self.allocated_bytes.entry(name).or_default() += resource.allocation.size();
        Ok(())
    }

    fn free(&mut self, resource: Resource) {
        // SAFETY: the resource was never used, or every frame that used it has finished. Null handles are ignored.
        unsafe {
            self.device.destroy_pipeline(resource.pipeline, None);
            self.device.destroy_image_view(resource.view, None);
            self.device.destroy_image(resource.image, None);
            self.device.destroy_buffer(resource.buffer, None);
        }
        *self.allocated_bytes.entry(resource.name).or_default() -= resource.allocation.size();
        self.lock_allocator().free(resource.allocation).expect("the allocation came from this allocator");
    }
}

impl Drop for MemoryManager {
    fn drop(&mut self) {
        let blocks = std::mem::take(&mut self.arenas).into_iter().flat_map(|arena| arena.blocks);
        let retired = std::mem::take(&mut self.retired).into_iter().map(|(_, resource)| resource);
        blocks.chain(retired).for_each(|resource| self.free(resource));
    }
}

impl Resource {
    pub fn mapped_bytes(&mut self) -> &mut [u8] {
        self.allocation.mapped_slice_mut().expect("the resource must be host-visible")
    }
}

impl PendingInit {
    pub fn into_staging(self) -> Option<Resource> {
        let (Self::Buffer { staging, .. } | Self::Image { staging, .. }) = self;
        staging
    }
}
