//! cowlick's device requirements, and the capabilities of a given device.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use super::features::{Features, OptionalFeatures};
use crate::{Error, Result};

/// Shaders may compute offsets into a buffer in 32 bits.
const MAX_BUFFER_BYTES: u64 = 1 << 32;

/// A device that can run cowlick, and its optional capabilities. Clear a flag to disable that capability.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    /// Task and mesh shaders. Without them the compute rasteriser draws.
    pub mesh_shaders: bool,
    /// 16-bit floating-point arithmetic, which makes shading about 20% faster.
    pub half_floats: bool,
    /// Timestamps on every graphics and compute queue. Without them there are no pass times.
    pub timestamps: bool,
    /// A GPU clock that the CPU can read, which aligns Tracy's GPU zones.
    pub calibrated_timestamps: bool,
    device_type: vk::PhysicalDeviceType,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) max_buffer_bytes: u64,
    pub(super) max_task_group_counts: [u32; 3],
    pub(super) max_total_task_groups: u32,
}

impl Support {
    /// Queries a physical device. Fails with [`Error::Unsupported`], which lists every requirement that it lacks.
    ///
    /// # Safety
    /// `physical` belongs to `instance`, which was created for Vulkan 1.3 or later.
    pub unsafe fn query(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the caller guarantees that `physical` belongs to `instance`.
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        if properties.api_version < vk::API_VERSION_1_3 {
            return Err(Error::Unsupported("Vulkan 1.3".into()));
        }
        // SAFETY: as above.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical)? };
        let has_extension = |name| extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));

        let has_mesh_extension = has_extension(ext::mesh_shader::NAME);
        // SAFETY: as above, and the device has Vulkan 1.3.
        let (mut missing, OptionalFeatures { mesh_shaders, half_floats }) =
            unsafe { Features::query(instance, physical, has_mesh_extension) };
        let mut vulkan11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut vulkan13 = vk::PhysicalDeviceVulkan13Properties::default();
        let mut mesh = vk::PhysicalDeviceMeshShaderPropertiesEXT::default();
        let mut properties2 =
            vk::PhysicalDeviceProperties2::default().push_next(&mut vulkan11).push_next(&mut vulkan13);
        if has_mesh_extension {
            properties2 = properties2.push_next(&mut mesh);
        }
        // SAFETY: as above, and the chain has only structs that the device supports.
        unsafe { instance.get_physical_device_properties2(physical, &mut properties2) };

        // Otherwise the shaders stay within Vulkan's guaranteed limits. None uses subgroup operations.
        let limits = properties.limits;
        let requirements = [
            ("VK_KHR_push_descriptor", has_extension(khr::push_descriptor::NAME)),
            ("32 KiB of group-shared memory", limits.max_compute_shared_memory_size >= 32 << 10),
            (
                "workgroups of 256",
                limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]) >= 256,
            ),
        ];
        missing.extend(requirements.into_iter().filter_map(|(name, is_met)| (!is_met).then_some(name)));
        if !missing.is_empty() {
            return Err(Error::Unsupported(missing.join(", ")));
        }
        Ok(Self {
            mesh_shaders,
            half_floats,
            timestamps: limits.timestamp_compute_and_graphics == vk::TRUE,
            calibrated_timestamps: has_extension(ext::calibrated_timestamps::NAME),
            device_type: properties.device_type,
            physical,
            limits,
            max_buffer_bytes: vulkan11.max_memory_allocation_size.min(vulkan13.max_buffer_size).min(MAX_BUFFER_BYTES),
            max_task_group_counts: mesh.max_task_work_group_count,
            max_total_task_groups: mesh.max_task_work_group_total_count,
        })
    }

    /// Whether the device is a software implementation, such as lavapipe.
    pub fn is_cpu(&self) -> bool {
        self.device_type == vk::PhysicalDeviceType::CPU
    }

    /// The device extensions to enable.
    pub fn extensions(&self) -> Vec<&'static CStr> {
        let mut names = vec![khr::push_descriptor::NAME];
        names.extend(self.mesh_shaders.then_some(ext::mesh_shader::NAME));
        names.extend(self.calibrated_timestamps.then_some(ext::calibrated_timestamps::NAME));
        names
    }

    /// The device features to enable.
    pub fn features(&self) -> Features {
        Features::new(OptionalFeatures { mesh_shaders: self.mesh_shaders, half_floats: self.half_floats })
    }
}
