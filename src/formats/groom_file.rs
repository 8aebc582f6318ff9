//! The result of reading a groom file.

use std::path::PathBuf;

use super::statistics::CurveStatistics;
use crate::groom::Strands;

/// The contents of a groom file.
#[derive(Clone, Debug)]
pub struct GroomFile {
    /// The usable curves in file order, after the file's transforms; never empty. Linear curves keep their points,
    /// and splines are tessellated to within 0.1% of their length.
    pub strands: Strands,
    /// Statistics of the control points, before tessellation.
    pub statistics: CurveStatistics,
    /// The number of curves skipped for too few points, zero length or non-finite coordinates.
    pub skipped: usize,
    /// Whether the format defines units and an up axis. If so `strands` is in metres, Y up; otherwise as stored.
    pub states_units: bool,
    /// Whether the file's up axis is Z, in which case `strands` has already been rotated to Y up.
    pub states_z_up: bool,
    /// Messages for the user about ignored data, including the skipped curves.
    pub warnings: Vec<String>,
    /// Every file that was read: the requested one first, then those that it references.
    pub sources: Vec<PathBuf>,
}
