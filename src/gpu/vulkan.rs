//! A Vulkan instance that cowlick owns, for programs that have no renderer.

use std::ffi::{CStr, c_char, c_void};

use ash::{ext, vk};
use parking_lot::Mutex;

use super::Support;
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// A physical device.
pub struct Adapter {
    /// Its handle.
    pub physical: vk::PhysicalDevice,
    /// The name that its driver reports.
    pub name: String,
    /// Discrete, integrated, CPU or other.
    pub kind: vk::PhysicalDeviceType,
    /// Its capabilities, or the requirements that it lacks.
    pub support: Result<Support>,
}

/// The Vulkan loader and an instance.
pub struct Vulkan {
    entry: ash::Entry,
    instance: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed, because the messenger holds its address.
    messages: Box<Mutex<Vec<String>>>,
    pub(super) debug_labels: bool,
}

impl Vulkan {
    /// Creates an instance with these extensions, such as a window's. `validate` turns on the validation layer with
    /// its synchronisation checks, and so does the environment variable `COWLICK_VALIDATE`.
    pub fn new(extensions: &[&CStr], validate: bool) -> Result<Self> {
        let validate = validate || std::env::var_os("COWLICK_VALIDATE").is_some();
        // SAFETY: the system's Vulkan loader is trusted, and `entry` outlives every object created from it.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| Error::NoVulkan(error.to_string()))?;
        // SAFETY: the loader is loaded, and no layer is named.
        let available = unsafe { entry.enumerate_instance_extension_properties(None)? };
        let debug_labels =
            available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(ext::debug_utils::NAME));
        let extensions = extensions.iter().copied().chain(debug_labels.then_some(ext::debug_utils::NAME));
        let extensions: Vec<*const c_char> = extensions.map(CStr::as_ptr).collect();

        let application = vk::ApplicationInfo::default().application_name(c"cowlick").api_version(vk::API_VERSION_1_3);
        let mut info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut validation_features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        if validate {
            info = info.enabled_layer_names(&layers).push_next(&mut validation_features);
        }
        // SAFETY: every pointer in `info` refers to a local or a static that outlives the call.
        let instance = unsafe { entry.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => {
                Error::Invalid("the Vulkan validation layer is not installed".into())
            }
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Error::NoVulkan("no driver was found".into()),
            other => Error::NoVulkan(other.to_string()),
        })?;

        let mut vulkan = Self { entry, instance, messenger: None, messages: Box::default(), debug_labels };
        if validate {
            use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(store_message))
                .user_data(std::ptr::from_ref(&*vulkan.messages).cast_mut().cast());
            // SAFETY: the user data is boxed, and is dropped after the messenger is destroyed.
            vulkan.messenger = Some(unsafe { vulkan.debug_utils().create_debug_utils_messenger(&info, None)? });
        }
        Ok(vulkan)
    }

    /// The loader.
    pub fn entry(&self) -> &ash::Entry {
        &self.entry
    }

    /// The instance.
    pub fn instance(&self) -> &ash::Instance {
        &self.instance
    }

    /// Every physical device, with discrete GPUs first and CPUs last.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { self.instance.enumerate_physical_devices() };
        let query_adapter = |physical| {
            // SAFETY: `physical` was enumerated from this instance.
            let properties = unsafe { self.instance.get_physical_device_properties(physical) };
            let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
            // SAFETY: as above, and the instance was created for Vulkan 1.3.
            let support = unsafe { Support::query(&self.instance, physical) };
            Adapter { physical, name, kind: properties.device_type, support }
        };
        let mut adapters: Vec<_> =
            devices.map_err(|error| Error::NoVulkan(error.to_string()))?.into_iter().map(query_adapter).collect();
        adapters.sort_by_key(|adapter| match adapter.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::CPU => 2,
            _ => 1,
        });
        Ok(adapters)
    }

    /// The first usable adapter, or the first whose index in [`Vulkan::adapters`] or name matches `selector`.
    pub fn choose(&self, selector: Option<&str>) -> Result<Adapter> {
        let mut rejections = Vec::new();
        for (index, adapter) in self.adapters()?.into_iter().enumerate() {
            let is_match = |selector: &str| match selector.parse::<usize>() {
                Ok(selected_index) => selected_index == index,
                Err(_) => adapter.name.to_lowercase().contains(&selector.to_lowercase()),
            };
            match (&adapter.support, selector) {
                (_, Some(selector)) if !is_match(selector) => {
                    rejections.push(format!("{} does not match {selector:?}", adapter.name))
                }
                (Err(error), _) => rejections.push(format!("{}: {error}", adapter.name)),
                (Ok(_), _) => return Ok(adapter),
            }
        }
        Err(Error::NoDevice(if rejections.is_empty() { "none was found".into() } else { rejections.join("; ") }))
    }

    /// Fails if the validation layer has reported a message since the last call.
    pub fn check_validation(&self) -> Result<()> {
        let messages = std::mem::take(&mut *self.messages.lock());
        if messages.is_empty() {
            Ok(())
        } else {
            Err(Error::Invalid(format!("Vulkan validation: {}", messages.join("\n"))))
        }
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.instance)
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: a `Headless` keeps this value alive until its device is destroyed, and other users must do the same.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.instance.destroy_instance(None);
        }
        // Leaks are reported only when the device is destroyed, which is too late to return an error.
        if let Err(error) = self.check_validation()
            && !std::thread::panicking()
        {
            panic!("{error}");
        }
    }
}

unsafe extern "system" fn store_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader passes callback data that is valid for the duration of the call.
    let text = unsafe { (*data).message_as_c_str() };
    // SAFETY: the user data is `Vulkan::messages`, which outlives the messenger.
    let messages = unsafe { &*messages.cast::<Mutex<Vec<String>>>() };
    messages.lock().push(text.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}
