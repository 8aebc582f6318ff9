//! Strands as a layer with one linear `BasisCurves` prim, independent of the encoding.

use std::borrow::Cow;
use std::fs::File;

use bytemuck::{cast_slice, cast_vec};
use glam::{Vec2, Vec3};

use crate::formats::curves::flip_v;
use crate::geometry::Aabb;
use crate::groom::Strands;

pub const PRIM_NAME: &str = "Hair";

/// The time samples of the `points` attribute.
#[derive(Debug)]
pub struct TimeSamples {
    pub frames_per_second: f64,
    pub frames: Vec<u32>,
    /// The bounds of all frames.
    pub bounds: Option<Aabb>,
    /// Each frame's points in the binary layer's array encoding: a `u64` count, then the coordinates.
    pub arrays: File,
}

pub enum Value<'a> {
    Token(&'static str),
    Double(f64),
    Integers(Vec<u32>),
    /// The components, and their count per element.
    Floats(Cow<'a, [f32]>, usize),
}

pub struct Attribute<'a> {
    pub name: &'static str,
    pub type_name: &'static str,
    pub interpolation: Option<&'static str>,
    pub value: Value<'a>,
}

pub struct Layer<'a> {
    pub metadata: Vec<(&'static str, Value<'a>)>,
    pub attributes: Vec<Attribute<'a>>,
    pub samples: Option<&'a TimeSamples>,
}

pub fn compute_bounds(strands: &Strands) -> Option<Aabb> {
    strands.bounds().map(|(min, max)| Aabb { min, max })
}

impl<'a> Layer<'a> {
    pub fn new(strands: &'a Strands, samples: Option<&'a TimeSamples>) -> Self {
        let mut metadata = vec![
            ("defaultPrim", Value::Token(PRIM_NAME)),
            ("metersPerUnit", Value::Double(1.0)),
            ("upAxis", Value::Token("Y")),
        ];
        if let Some(TimeSamples { frames, frames_per_second, .. }) = samples {
            metadata.extend([
                ("startTimeCode", Value::Double(frames[0].into())),
                ("endTimeCode", Value::Double(frames[frames.len() - 1].into())),
                ("timeCodesPerSecond", Value::Double(*frames_per_second)),
                ("framesPerSecond", Value::Double(*frames_per_second)),
            ]);
        }

        let bounds = samples.map_or_else(|| compute_bounds(strands), |samples| samples.bounds).unwrap_or_default();
        let radius = strands.widths.iter().flatten().fold(0.0, |radius, width| f32::max(radius, width / 2.0));
        let extent = Value::Floats(cast_vec(vec![bounds.min - radius, bounds.max + radius]).into(), 3);
        let counts = Value::Integers(strands.iter().map(|strand| strand.len() as u32).collect());
        let from_vectors = |vectors: &'a [Vec3]| Value::Floats(cast_slice(vectors).into(), 3);
        let from_uvs = |uvs: &[Vec2]| Value::Floats(uvs.iter().flat_map(|&uv| flip_v(uv).to_array()).collect(), 2);
        let from_flags = |guides: &[bool]| Value::Integers(guides.iter().map(|&guide| guide.into()).collect());
        let per_point = Some("vertex");
        let per_strand = Some("uniform");
        let attributes = [
            ("type", "token", None, Some(Value::Token("linear"))),
            ("extent", "float3[]", None, Some(extent)),
            ("curveVertexCounts", "int[]", None, Some(counts)),
            ("points", "point3f[]", None, Some(from_vectors(&strands.points))),
            ("widths", "float[]", per_point, strands.widths.as_ref().map(|widths| Value::Floats(widths.into(), 1))),
            ("primvars:displayColor", "color3f[]", per_point, strands.colours.as_deref().map(from_vectors)),
            // Blender's name for the root UVs of Hair Curves.
            ("primvars:surface_uv_coordinate", "texCoord2f[]", per_strand, strands.root_uvs.as_deref().map(from_uvs)),
            ("primvars:groom_group_id", "int[]", per_strand, strands.groups.clone().map(Value::Integers)),
            ("primvars:groom_guide", "int[]", per_strand, strands.guides.as_deref().map(from_flags)),
        ];
        let attributes = attributes.into_iter().filter_map(|(name, type_name, interpolation, value)| {
            Some(Attribute { name, type_name, interpolation, value: value? })
        });
        Self { metadata, attributes: attributes.collect(), samples }
    }
}
