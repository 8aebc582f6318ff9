//! Texel sizes, and the formats that each use of an image accepts.

use ash::vk::{Format, ImageUsageFlags};

/// The formats and usage that a shader requires of an image.
#[derive(Clone, Copy)]
pub(crate) struct ImageRole {
    pub formats: &'static [Format],
    pub usage: ImageUsageFlags,
}

impl ImageRole {
    /// Linear colour, as a storage image.
    pub const COLOUR: Self = Self::storage(&[Format::R16G16B16A16_SFLOAT]);
    /// Depth in the first channel, as a sampled image.
    pub const DEPTH: Self = Self {
        formats: &[
            Format::D32_SFLOAT,
            Format::D16_UNORM,
            Format::R32_SFLOAT,
            Format::R32G32_SFLOAT,
            Format::R32G32B32A32_SFLOAT,
            Format::R16_SFLOAT,
            Format::R16G16_SFLOAT,
            Format::R16G16B16A16_SFLOAT,
        ],
        usage: ImageUsageFlags::SAMPLED,
    };

    pub const fn storage(formats: &'static [Format]) -> Self {
        Self { formats, usage: ImageUsageFlags::STORAGE }
    }
}

/// Bytes per texel. `None` for a format that is compressed, or has stencil or planes.
pub(super) fn get_texel_size(format: Format) -> Option<u64> {
    // Formats with the same texel layout have consecutive enum values.
    let ranges = [
        (Format::R8_UNORM..=Format::R8_SRGB, 1),
        (Format::R8G8_UNORM..=Format::R8G8_SRGB, 2),
        (Format::R8G8B8A8_UNORM..=Format::A2B10G10R10_SINT_PACK32, 4),
        (Format::R16_UNORM..=Format::R16_SFLOAT, 2),
        (Format::R16G16_UNORM..=Format::R16G16_SFLOAT, 4),
        (Format::R16G16B16A16_UNORM..=Format::R16G16B16A16_SFLOAT, 8),
        (Format::R32_UINT..=Format::R32_SFLOAT, 4),
        (Format::R32G32_UINT..=Format::R32G32_SFLOAT, 8),
        (Format::R32G32B32A32_UINT..=Format::R32G32B32A32_SFLOAT, 16),
        (Format::B10G11R11_UFLOAT_PACK32..=Format::E5B9G9R9_UFLOAT_PACK32, 4),
        (Format::D16_UNORM..=Format::D16_UNORM, 2),
        (Format::D32_SFLOAT..=Format::D32_SFLOAT, 4),
    ];
    ranges.into_iter().find_map(|(range, bytes)| range.contains(&format).then_some(bytes))
}
