//! The `--frames` and `--fps` options.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use cowlick::offline::FrameSequence;

/// The options of the commands that write frames.
#[derive(clap::Args)]
pub struct SequenceArgs {
    /// The frame to write, or an inclusive range. Frame 0 is the start of the animations
    #[arg(long, value_name = "N|A..B", default_value = "0", value_parser = parse_frames)]
    frames: RangeInclusive<u32>,
    /// Frames per second
    #[arg(long, default_value_t = 60.0, value_parser = parse_fps)]
    fps: f64,
}

impl SequenceArgs {
    pub fn to_sequence(&self) -> Result<FrameSequence> {
        Ok(FrameSequence::new(self.frames.clone(), self.fps)?)
    }
}

fn parse_frames(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let parse_frame = |text: &str| text.trim().parse().ok().filter(|frame| *frame <= FrameSequence::MAX_FRAME);
    let (first, last) = parse_frame(first).zip(parse_frame(last)).with_context(|| {
        format!("expected a frame such as 60 or a range such as 0..119, within 0..{}", FrameSequence::MAX_FRAME)
    })?;
    ensure!(first <= last, "the range must be ascending, as in {last}..{first}");
    Ok(first..=last)
}

fn parse_fps(text: &str) -> Result<f64> {
    let range = FrameSequence::FPS_RANGE;
    (text.parse().ok().filter(|fps| range.contains(fps)))
        .with_context(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_range_is_inclusive() {
        assert_eq!(parse_frames("7").unwrap(), 7..=7);
        assert_eq!(parse_frames("0..120").unwrap(), 0..=120);
        for invalid in ["5..2", "-1", "1..", "a", "1.5", "2000000"] {
            assert!(parse_frames(invalid).is_err(), "{invalid}");
        }
    }
}
