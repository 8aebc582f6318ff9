//! The Vulkan objects that cowlick borrows from the host.

use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::Allocator;

use super::Support;

/// The Vulkan objects that cowlick borrows from the host.
pub struct HostDevice<'a> {
    /// The instance, created for Vulkan 1.3 or later.
    pub instance: &'a ash::Instance,
    /// The device, created with the extensions and features that `support` lists.
    pub device: &'a ash::Device,
    /// The result of [`Support::query`].
    pub support: Support,
    /// The host's allocator, created with `buffer_device_address`. While the host holds its lock, it may drop cowlick's
    /// objects, except the last `Gpu`, but must not call cowlick.
    pub allocator: Arc<Mutex<Allocator>>,
    /// The host's pipeline cache, or null. It is not `EXTERNALLY_SYNCHRONIZED`, and outlives the `Gpu`.
    pub pipeline_cache: vk::PipelineCache,
    /// The maximum number of frames that the host has submitted and not yet waited for, at least 1.
    pub frames_in_flight: usize,
    /// Every queue family that will run recorded commands.
    pub queue_families: &'a [u32],
    /// Whether the instance has `VK_EXT_debug_utils`, for labels in frame captures.
    pub debug_labels: bool,
}
