//! Frame ranges, and the loop that submits them and reads their results back.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bytemuck::Pod;

use super::error::{OfflineError, Result, ensure_argument};
use super::frame_path::expand_frame_path;
use super::frame_time::FrameTime;
use super::writer_pool::run_producer_consumer;
use crate::formats::OutputFile;
use crate::gpu::{Headless, Readback, Recorder};

/// Seconds. Longer frames are split into substeps, because the solver treats a longer step as a frame hitch.
const MAX_STEP: f32 = 0.125;

/// The frames to output, at a constant frame rate. Frame 0 is the start of the animations.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameSequence {
    frames: RangeInclusive<u32>,
    fps: f64,
}

impl FrameSequence {
    /// The highest frame number.
    pub const MAX_FRAME: u32 = 1_000_000;
    /// The supported frame rates, in frames per second.
    pub const FPS_RANGE: RangeInclusive<f64> = 1.0..=10_000.0;

    /// A sequence of `frames` at `fps` frames per second.
    ///
    /// # Errors
    /// If `frames` is empty or exceeds [`MAX_FRAME`](Self::MAX_FRAME), or `fps` is outside
    /// [`FPS_RANGE`](Self::FPS_RANGE).
    pub fn new(frames: RangeInclusive<u32>, fps: f64) -> Result<Self> {
        ensure_argument!(
            !frames.is_empty() && *frames.end() <= Self::MAX_FRAME,
            "frames must be a non-empty range within 0..={}, got {frames:?}",
            Self::MAX_FRAME
        );
        ensure_argument!(Self::FPS_RANGE.contains(&fps), "fps must be within {:?}, got {fps}", Self::FPS_RANGE);
        Ok(Self { frames, fps })
    }

    /// The frames to output.
    pub fn frames(&self) -> RangeInclusive<u32> {
        self.frames.clone()
    }

    /// Frames per second.
    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// The number of frames that are simulated: from 0 to the last. Progress callbacks count up to it.
    pub fn simulated_frame_count(&self) -> u32 {
        self.frames.end() + 1
    }

    pub(super) fn is_single_frame(&self) -> bool {
        self.frames.start() == self.frames.end()
    }

    /// Checks that `pattern` gives each frame its own file, and that none of those is in `inputs`.
    pub(super) fn validate_output_paths(&self, pattern: &Path, inputs: &[PathBuf]) -> Result<()> {
        let expand = |frame| expand_frame_path(pattern, frame);
        ensure_argument!(
            self.is_single_frame() || expand(*self.frames.start()) != expand(*self.frames.end()),
            "{} needs #### in its name, for the frame number",
            pattern.display()
        );
        (self.frames().try_for_each(|frame| OutputFile::ensure_not_an_input(&expand(frame), inputs)))
            .map_err(OfflineError::OutputPath)
    }

    /// Submits every frame from 0, so that a frame is the same in any range.
    ///
    /// For an output frame, `record` gets readback buffers of `buffer_lengths`, whose contents then go to `write` on
    /// one of `writer_count` threads. `on_progress` gets the number of complete frames after each submission.
    pub(super) fn run<T: Pod + Send>(
        &self,
        device: &mut Headless,
        buffer_lengths: &[usize],
        writer_count: usize,
        mut record: impl FnMut(&mut Recorder, FrameTime, Option<&[Readback<T>]>) -> crate::Result<()>,
        write: impl Fn(u32, Vec<Vec<T>>) -> Result<()> + Sync,
        mut on_progress: impl FnMut(u32),
    ) -> Result<()> {
        let gpu = device.gpu().clone();
        let allocate_buffers =
            || buffer_lengths.iter().map(|len| gpu.readback("read-back", *len)).collect::<crate::Result<Vec<_>>>();
        let read_buffers = |buffers: &[Readback<T>]| buffers.iter().map(Readback::read).collect();
        let produce = |send: &mut dyn FnMut((u32, Vec<Vec<T>>)) -> Result<()>| {
            let mut in_flight = VecDeque::new();
            let mut free_buffers = None;
            for frame in 0..self.simulated_frame_count() {
                let frame_time = FrameTime::from_frame(frame, self.fps);
                let substep_count = (frame_time.step / MAX_STEP).ceil().max(1.0);
                let step = frame_time.step / substep_count;
                for remaining_substeps in (1..substep_count as u32).rev() {
                    let time = frame_time.time - f64::from(remaining_substeps) * f64::from(step);
                    device.submit(|recorder| record(recorder, FrameTime { time, step }, None))?;
                    on_progress(frame);
                }
                let is_output = self.frames.contains(&frame);
                let buffers = is_output.then(|| free_buffers.take().map_or_else(allocate_buffers, Ok)).transpose()?;
                device.submit(|recorder| record(recorder, FrameTime { step, ..frame_time }, buffers.as_deref()))?;
                on_progress(frame + 1);
                in_flight.extend(buffers.map(|buffers| (frame, buffers)));
                // `submit` has waited for the frame that is `frames_in_flight` older.
                let is_oldest_finished = in_flight.len() > gpu.frames_in_flight();
                if let Some((frame, buffers)) = in_flight.pop_front_if(|_| is_oldest_finished) {
                    send((frame, read_buffers(&buffers)))?;
                    free_buffers = Some(buffers);
                }
            }
            device.wait()?;
            in_flight.into_iter().try_for_each(|(frame, buffers)| send((frame, read_buffers(&buffers))))
        };
        run_producer_consumer(writer_count, produce, |(frame, contents)| write(frame, contents))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_frames_and_fps_are_rejected_by_name_and_value() {
        let get_message = |first, last, fps| FrameSequence::new(first..=last, fps).unwrap_err().to_string();
        assert_eq!(get_message(5, 2, 60.0), "frames must be a non-empty range within 0..=1000000, got 5..=2");
        assert!(get_message(0, u32::MAX, 60.0).starts_with("frames must"));
        assert_eq!(get_message(0, 0, f64::NAN), "fps must be within 1.0..=10000.0, got NaN");
    }
}
