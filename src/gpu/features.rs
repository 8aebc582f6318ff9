//! The device features that cowlick requires, and how they are merged with the host's.

use ash::vk::{self, TaggedStructure};

/// The features that cowlick uses if they are available.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OptionalFeatures {
    pub mesh_shaders: bool,
    pub half_floats: bool,
}

/// Declares each feature once: its flag, its extension struct, and the aggregate struct of its Vulkan version.
macro_rules! features {
    (core: $($core:ident $core_name:literal),*; $($flag:ident $name:literal $extension:ident $version:ident,)*) => {
        /// The features to create a device with, from `Support::features`.
        #[derive(Debug, Default)]
        pub struct Features {
            core: vk::PhysicalDeviceFeatures,
            $($flag: vk::$extension<'static>,)*
            mesh: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
            float16: vk::PhysicalDeviceShaderFloat16Int8Features<'static>,
            optional: OptionalFeatures,
        }

        impl Features {
            /// Adds these features to a device's create info, and keeps the host's. A flag is set in the host's own
            /// struct where the chain has one for it, so any valid chain stays valid.
            ///
            /// # Safety
            /// The pointers in `info` are valid, and the structs in its chain may be written to, as `push_next`
            /// ensures. This value has not been added to another chain.
            pub unsafe fn add_to<'a>(&'a mut self, mut info: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
                // SAFETY: the caller guarantees a valid, writable chain, and each struct is borrowed once at a time.
                unsafe {
                    let core = match find_in_chain::<vk::PhysicalDeviceFeatures2>(&info) {
                        Some(host_features) => &mut host_features.features,
                        None => &mut self.core,
                    };
                    if let Some(host_features) = info.p_enabled_features.as_ref() {
                        *core = *host_features;
                    }
                    $(core.$core = vk::TRUE;)*
                    if find_in_chain::<vk::PhysicalDeviceFeatures2>(&info).is_none() {
                        info = info.enabled_features(&self.core);
                    }
                    $(
                        match find_in_chain::<vk::$version>(&info) {
                            Some(host_features) => host_features.$flag = vk::TRUE,
                            None => find_or_push(&mut info, &mut self.$flag).$flag = vk::TRUE,
                        }
                    )*
                    if self.optional.half_floats {
                        match find_in_chain::<vk::PhysicalDeviceVulkan12Features>(&info) {
                            Some(host_features) => host_features.shader_float16 = vk::TRUE,
                            None => find_or_push(&mut info, &mut self.float16).shader_float16 = vk::TRUE,
                        }
                    }
                    if self.optional.mesh_shaders {
                        let mesh = find_or_push(&mut info, &mut self.mesh);
                        mesh.task_shader = vk::TRUE;
                        mesh.mesh_shader = vk::TRUE;
                    }
                }
                info
            }

            /// The Vulkan names of the required features that a device lacks, and the optional features that it has.
            ///
            /// # Safety
            /// `physical` belongs to `instance` and has Vulkan 1.3, and `VK_EXT_mesh_shader` if `has_mesh_extension`.
            pub(super) unsafe fn query(
                instance: &ash::Instance,
                physical: vk::PhysicalDevice,
                has_mesh_extension: bool,
            ) -> (Vec<&'static str>, OptionalFeatures) {
                let mut available = Self::default();
                let mut features2 = vk::PhysicalDeviceFeatures2::default()$(.push_next(&mut available.$flag))*;
                features2 = features2.push_next(&mut available.float16);
                if has_mesh_extension {
                    features2 = features2.push_next(&mut available.mesh);
                }
                // SAFETY: the caller guarantees the handle, and that the device supports each struct in the chain.
                unsafe { instance.get_physical_device_features2(physical, &mut features2) };
                let core = features2.features;
                let flags = [$(($core_name, core.$core),)* $(($name, available.$flag.$flag),)*];
                let missing = flags.into_iter().filter_map(|(name, flag)| (flag == vk::FALSE).then_some(name));
                let mesh_shaders = available.mesh.task_shader == vk::TRUE && available.mesh.mesh_shader == vk::TRUE;
                let half_floats = available.float16.shader_float16 == vk::TRUE;
                (missing.collect(), OptionalFeatures { mesh_shaders, half_floats })
            }
        }
    };
}

features! {
    core:
        shader_int64 "shaderInt64",
        fragment_stores_and_atomics "fragmentStoresAndAtomics",
        shader_storage_image_extended_formats "shaderStorageImageExtendedFormats";
    buffer_device_address "bufferDeviceAddress" PhysicalDeviceBufferDeviceAddressFeatures PhysicalDeviceVulkan12Features,
    scalar_block_layout "scalarBlockLayout" PhysicalDeviceScalarBlockLayoutFeatures PhysicalDeviceVulkan12Features,
    shader_buffer_int64_atomics "shaderBufferInt64Atomics"
        PhysicalDeviceShaderAtomicInt64Features PhysicalDeviceVulkan12Features,
    host_query_reset "hostQueryReset" PhysicalDeviceHostQueryResetFeatures PhysicalDeviceVulkan12Features,
    dynamic_rendering "dynamicRendering" PhysicalDeviceDynamicRenderingFeatures PhysicalDeviceVulkan13Features,
    synchronization2 "synchronization2" PhysicalDeviceSynchronization2Features PhysicalDeviceVulkan13Features,
    maintenance4 "maintenance4" PhysicalDeviceMaintenance4Features PhysicalDeviceVulkan13Features,
    shader_demote_to_helper_invocation "shaderDemoteToHelperInvocation"
        PhysicalDeviceShaderDemoteToHelperInvocationFeatures PhysicalDeviceVulkan13Features,
}

impl Features {
    pub(super) fn new(optional: OptionalFeatures) -> Self {
        Self { optional, ..Self::default() }
    }
}

/// The struct of type `T` in the `pNext` chain of `info`, if there is one.
///
/// # Safety
/// The chain is valid and writable, and no other reference to the struct is used while the result is.
unsafe fn find_in_chain<'a, T: TaggedStructure>(info: &vk::DeviceCreateInfo<'a>) -> Option<&'a mut T> {
    let mut node = info.p_next.cast::<vk::BaseOutStructure>().cast_mut();
    // SAFETY: each node of a valid chain is null or starts with a `BaseOutStructure`.
    while let Some(header) = unsafe { node.as_ref() } {
        if header.s_type == T::STRUCTURE_TYPE {
            // SAFETY: `s_type` identifies the struct as a `T`, and the caller guarantees exclusive access.
            return Some(unsafe { &mut *node.cast() });
        }
        node = header.p_next;
    }
    None
}

/// As [`find_in_chain`], but first pushes `fallback` if the chain has no `T`.
///
/// # Safety
/// As for [`find_in_chain`].
unsafe fn find_or_push<'a, T>(info: &mut vk::DeviceCreateInfo<'a>, fallback: &'a mut T) -> &'a mut T
where
    T: TaggedStructure + vk::ExtendsDeviceCreateInfo,
{
    // SAFETY: the caller guarantees a valid chain.
    if unsafe { find_in_chain::<T>(info) }.is_none() {
        *info = info.push_next(fallback);
    }
    // SAFETY: `push_next` keeps the chain valid.
    unsafe { find_in_chain(info) }.expect("the struct was found or pushed above")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn host_features_are_kept_and_no_conflicting_struct_is_added() {
        let core = vk::PhysicalDeviceFeatures::default().sampler_anisotropy(true);
        let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        let mut maintenance4 = vk::PhysicalDeviceMaintenance4Features::default();
        let mut features = Features::new(OptionalFeatures { mesh_shaders: true, half_floats: true });
        let info = vk::DeviceCreateInfo::default().enabled_features(&core);
        // SAFETY: `push_next` builds the chain from structs that outlive this block, and `features` is new.
        unsafe {
            let info = features.add_to(info.push_next(&mut vulkan12).push_next(&mut maintenance4));
            let core = *info.p_enabled_features;
            assert_eq!([core.sampler_anisotropy, core.shader_int64], [vk::TRUE; 2]);
            assert!(find_in_chain::<vk::PhysicalDeviceScalarBlockLayoutFeatures>(&info).is_none());
            assert_eq!(
                find_in_chain::<vk::PhysicalDeviceSynchronization2Features>(&info).unwrap().synchronization2,
                vk::TRUE
            );
            assert_eq!(find_in_chain::<vk::PhysicalDeviceMeshShaderFeaturesEXT>(&info).unwrap().task_shader, vk::TRUE);
        }
        assert_eq!(
            [
                vulkan12.timeline_semaphore,
                vulkan12.scalar_block_layout,
                vulkan12.shader_float16,
                maintenance4.maintenance4
            ],
            [vk::TRUE; 4]
        );
    }

    #[test]
    fn core_features_are_set_in_the_hosts_features2_struct() {
        let mut host_features = vk::PhysicalDeviceFeatures2::default();
        let mut features = Features::new(OptionalFeatures::default());
        // SAFETY: `push_next` builds the chain, and `features` is new.
        let info = unsafe { features.add_to(vk::DeviceCreateInfo::default().push_next(&mut host_features)) };
        assert!(info.p_enabled_features.is_null());
        // SAFETY: the structs of the chain are still alive.
        assert!(unsafe { find_in_chain::<vk::PhysicalDeviceMeshShaderFeaturesEXT>(&info) }.is_none());
        assert_eq!(host_features.features.shader_int64, vk::TRUE);
    }
}
