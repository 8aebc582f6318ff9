//! The error type of the library's GPU calls.

use ash::vk;

/// An error from the library. None leaks a resource.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No Vulkan loader or driver could be started.
    #[error("Vulkan is not available ({0}); install the Vulkan loader and your GPU's driver, or Mesa's lavapipe")]
    NoVulkan(String),
    /// No device is usable. The message lists what each lacks.
    #[error("no usable GPU ({0}); update the driver, or install lavapipe from Mesa 25 or later")]
    NoDevice(String),
    /// The device lacks a requested feature, format or limit.
    #[error("this GPU lacks {0}")]
    Unsupported(String),
    /// An allocation failed.
    #[error("out of GPU memory: {what} needs {}; use fewer strands or a smaller image", format_size(*.bytes))]
    OutOfMemory {
        /// The name of the buffer or image.
        what: &'static str,
        /// The requested size, if known.
        bytes: Option<u64>,
    },
    /// The device was lost. Drop every object created on it.
    #[error("the GPU was lost, perhaps after a driver reset")]
    DeviceLost,
    /// An argument or setting is out of range, or calls came in the wrong order.
    #[error("{0}")]
    Invalid(String),
    /// Any other failure of a Vulkan call.
    #[error("Vulkan failed: {0}")]
    Vulkan(vk::Result),
}

impl Error {
    /// Returns a function that prefixes the message of an [`Error::Invalid`] with `item` and `index`, as in "part 2: ".
    pub(crate) fn prefix_with_index(item: &str, index: usize) -> impl Fn(Self) -> Self {
        move |error| match error {
            Self::Invalid(message) => Self::Invalid(format!("{item} {index}: {message}")),
            other => other,
        }
    }
}

fn format_size(bytes: Option<u64>) -> String {
    bytes.map_or("more".into(), |bytes| format!("{:.1} MB", bytes as f64 / 1e6))
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory { what: "the driver", bytes: None }
            }
            other => Self::Vulkan(other),
        }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
