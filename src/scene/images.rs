//! Reads the images that a scene refers to.

use std::path::Path;

use image::{DynamicImage, ImageReader, ImageResult, Limits, RgbaImage};

use super::character::Character;
use crate::MAX_IMAGE_SIZE;
use crate::groom::Texture;

/// The decoder's allocation limit. It fits a 16k floating-point panorama.
const MAX_DECODED_BYTES: u64 = 2 << 30;

/// Reads a PNG, JPEG, Radiance HDR or OpenEXR file.
pub(super) fn read_image(path: &Path) -> Result<DynamicImage, String> {
    let decode = || -> ImageResult<DynamicImage> {
        let mut limits = Limits::default();
        limits.max_alloc = Some(MAX_DECODED_BYTES);
        limits.max_image_width = Some(MAX_IMAGE_SIZE);
        limits.max_image_height = Some(MAX_IMAGE_SIZE);
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        reader.limits(limits);
        reader.decode()
    };
    decode().map_err(|error| {
        format!(
            "cannot read {} as a .png, .jpg, .hdr or .exr image of at most {} pixels per side: {error}",
            path.display(),
            MAX_IMAGE_SIZE
        )
    })
}

/// Reads a growth map from an image file, or from the base-colour texture of a character file.
pub(super) fn read_texture(path: &Path) -> Result<Texture, String> {
    let to_texture = |image: &RgbaImage| Texture {
        size: image.dimensions().into(),
        texels: image.pixels().map(|pixel| pixel.0).collect(),
    };
    if !Character::is_character_file(path) {
        return Ok(to_texture(&read_image(path)?.into_rgba8()));
    }
    let character = Character::load(path).map_err(|error| error.to_string())?;
    let mut textures = character.parts.iter().filter_map(|part| part.texture.as_deref());
    match textures.next() {
        Some(first) if textures.all(|other| other == first) => Ok(to_texture(first)),
        _ => Err(format!("{} must have exactly one base-colour texture to be used as a map", path.display())),
    }
}
