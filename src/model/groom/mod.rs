//! A groom on the GPU. Styling is baked into the rest pose once, so it is stable and has no per-frame cost.

mod bake_job;
mod bounds_estimate;
mod metrics;
mod packing;

use std::sync::Arc;

use glam::{UVec2, Vec3};
use parking_lot::{Mutex, MutexGuard};

pub(crate) use self::bake_job::BakeJob;
use self::metrics::GroomMetrics;
pub(crate) use self::packing::upload_distance_field;
use crate::geometry::{Aabb, DistanceField};
use crate::gpu::{BufferSet, Gpu};
use crate::groom::style::Style;
use crate::groom::{Layout, Strands, validate_size};
use crate::shaders::GroomData;
use crate::{Error, Result};

/// Styled strands and their guides on the GPU. It is immutable, and any number of instances may share it.
pub struct Groom {
    layout: Arc<Layout>,
    style: Style,
    data: GroomData,
    metrics: GroomMetrics,
    tight_bounds: Aabb,
    pending_bake: Mutex<Option<BakeJob>>,
    buffers: BufferSet,
}

impl Groom {
    /// Styles a layout's strands. Grown hair drapes over `body`, and no styling pushes hair into it.
    ///
    /// The GPU does the work in the first frame that uses the groom. To restyle, call this again with the same layout.
    ///
    /// # Errors
    /// If a setting is out of range, or the strands do not fit in memory.
    pub fn new(gpu: &Gpu, layout: Arc<Layout>, style: &Style, body: Option<&DistanceField>) -> Result<Self> {
        crate::settings::check(style).map_err(|error| Error::Invalid(error.to_string()))?;
        let metrics = GroomMetrics::new(&layout, style);
        let strand_count = layout.roots().len();
        let guide_count = layout.guides().len();
        let point_count = metrics.point_count;
        validate_size(strand_count, point_count).map_err(|error| Error::Invalid(error.to_string()))?;
        let imported = layout.imported.as_ref();
        let guide_nodes = layout.imported_guide_nodes();
        let pins: Vec<u32> = guide_nodes.iter().map(|&(_, is_pinned)| is_pinned.into()).collect();
        let needs_styling = imported.is_none() || style.modifies_points();
        let has_colours = imported.map_or(layout.has_colour_map, |imported| imported.strands.colours.is_some());

        let mut buffers = BufferSet::new(gpu);
        let data = GroomData {
            strands: buffers.upload("strands", &packing::pack_strands(&layout, style))?,
            points: match imported {
                Some(imported) if !needs_styling => {
                    buffers.upload("points", &packing::pack_points(imported, style, metrics.extent))?
                }
                _ => buffers.allocate_zeroed::<UVec2>("points", strand_count * point_count)?,
            },
            colours: buffers.upload("point colours", &packing::pack_point_colours(&layout, point_count))?,
            guide_points: match guide_nodes {
                [] => {
                    buffers.allocate_zeroed::<Vec3>("guides", guide_count * (layout.segments_per_guide as usize + 1))?
                }
                _ => buffers.upload("guides", &guide_nodes.iter().map(|&(node, _)| node).collect::<Vec<_>>())?,
            },
            guide_strands: buffers.upload("guides", layout.guides())?,
            guide_pins: buffers.upload("guides", if layout.has_pins() { &pins } else { &[] })?,
            guide_radii: buffers.allocate_zeroed::<f32>("guides", guide_count)?,
            surface_points: buffers.upload("roots", &packing::pack_surface_points(&layout))?,
            strand_count: strand_count as u32,
            point_count: point_count as u32,
            guide_count: guide_count as u32,
            guide_segments: layout.segments_per_guide,
            extent: metrics.extent,
            is_smooth: (imported.is_none() || style.compute_min_period().is_some()).into(),
            has_colours: has_colours.into(),
            padding: 0,
        };
        let bake = match needs_styling {
            true => BakeJob::new(gpu, &layout, style, data, metrics.base_point_count, body)?,
            false => BakeJob::without_styling(gpu, data),
        };
        let tight_bounds = bounds_estimate::estimate_bounds(&layout, style, body);
        let pending_bake = Mutex::new(Some(bake));
        Ok(Self { layout, style: style.clone(), data, metrics, tight_bounds, pending_bake, buffers })
    }

    /// The roots and guides, which another style can share.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// The number of strands.
    pub fn strand_count(&self) -> u32 {
        self.data.strand_count
    }

    /// The number of points in every strand.
    pub fn point_count(&self) -> u32 {
        self.data.point_count
    }

    /// The number of guides.
    pub fn guide_count(&self) -> u32 {
        self.data.guide_count
    }

    /// A conservative box in bind space, as `[min, max]`, around the strands at rest.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.metrics.bounds.into()
    }

    /// An estimate of the tightest box around the strands at rest, for framing a camera. A few strands may exceed it.
    pub fn tight_bounds(&self) -> [Vec3; 2] {
        self.tight_bounds.into()
    }

    /// Converts the points that [`Hair::export`](crate::Hair::export) wrote to strands. Imported hair keeps its file's
    /// strands and points in their order, with more points between those only if curls needed them.
    ///
    /// # Errors
    /// Unless there are [`point_count`](Self::point_count) points for each strand.
    pub fn to_strands(&self, points: &[Vec3]) -> Result<Strands> {
        let expected = self.layout.roots().len() * self.metrics.point_count;
        let actual = points.len();
        if actual != expected {
            let message = format!("points.len() must be strand_count * point_count ({expected}), got {actual}");
            return Err(Error::Invalid(message));
        }
        Ok(packing::unpack_strands(&self.layout, &self.style, points))
    }

    /// The estimated mean width of the strands, in metres.
    pub(crate) fn mean_width(&self) -> f32 {
        self.metrics.mean_width
    }

    /// The estimated mean length of the strands, in metres.
    pub(crate) fn mean_length(&self) -> f32 {
        self.metrics.mean_length
    }

    /// The inputs of the passes that fill the buffers, or `None` once `style::record_bake` has recorded them.
    pub(crate) fn lock_pending_bake(&self) -> MutexGuard<'_, Option<BakeJob>> {
        self.pending_bake.lock()
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.buffers.gpu
    }

    pub(crate) fn data(&self) -> GroomData {
        self.data
    }
}
