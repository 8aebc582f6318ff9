//! Specialisation constants of the pipelines that draw a view.

use bytemuck::{Pod, Zeroable};

use crate::lighting::compute_model_mask;
use crate::lighting::parts::Parts;
use crate::{DebugView, Target, View, shaders};

/// Specialisation constants, in the order of their `constant_id`s. See `render/view.glsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(super) struct Specialisation {
    is_opaque: u32,
    has_scene_depth: u32,
    writes_depth: u32,
    writes_motion: u32,
    writes_coverage: u32,
    debug: u32,
    models: u32,
    has_precomputed_colours: u32,
}

/// Where a rasteriser gets its colours.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ShadingMode {
    /// From the `colours` pass.
    Precomputed,
    /// It shades inline, because the view is opaque or its rungs overflow the colour buffer.
    Inline,
}

impl ShadingMode {
    /// A view dispatches a rasteriser's pipeline for each of these. Only one of them gets workgroups.
    pub fn list_for(view: &View) -> &'static [Self] {
        if view.opaque { &[Self::Inline] } else { &[Self::Precomputed, Self::Inline] }
    }
}

impl Specialisation {
    pub fn new(view: &View, target: &Target, parts: &Parts) -> Self {
        Self {
            is_opaque: view.opaque.into(),
            has_scene_depth: target.scene_depth.is_some().into(),
            writes_depth: target.depth.is_some().into(),
            writes_motion: target.motion.is_some().into(),
            writes_coverage: target.coverage.is_some().into(),
            debug: match view.debug {
                None => 0,
                Some(DebugView::Guides) => shaders::DEBUG_GUIDES,
                Some(DebugView::GuideRegions) => shaders::DEBUG_GUIDE_REGIONS,
                Some(DebugView::Density) => shaders::DEBUG_DENSITY,
                Some(DebugView::Tangents) => shaders::DEBUG_TANGENTS,
                Some(DebugView::Detail) => shaders::DEBUG_DETAIL,
                Some(DebugView::Overdraw) => shaders::DEBUG_OVERDRAW,
            },
            models: compute_model_mask(parts),
            has_precomputed_colours: 0,
        }
    }

    pub fn with_shading(self, mode: ShadingMode) -> Self {
        Self { has_precomputed_colours: (mode == ShadingMode::Precomputed).into(), ..self }
    }

    pub fn as_words(&self) -> &[u32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }
}
