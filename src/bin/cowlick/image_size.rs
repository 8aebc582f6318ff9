//! The value of the `--size` option.

use anyhow::{Context, Result};
use cowlick::MAX_IMAGE_SIZE;
use glam::UVec2;

/// Parses `WxH`.
pub fn parse_size(text: &str) -> Result<UVec2> {
    let parse_dimension = |text: &str| text.trim().parse().ok().filter(|pixels| (1..=MAX_IMAGE_SIZE).contains(pixels));
    (text.split_once(['x', 'X', '×']))
        .and_then(|(width, height)| Some(UVec2::new(parse_dimension(width)?, parse_dimension(height)?)))
        .with_context(|| format!("expected a width and a height from 1 to {MAX_IMAGE_SIZE}, such as 1920x1080"))
}
