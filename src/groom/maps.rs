//! Textures and vertex attributes that drive growth.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scatter::{Density, SurfacePoint};
use crate::geometry::Mesh;
use crate::settings::SettingError;

const MAX_SAMPLES_PER_EDGE: f32 = 2048.0;

/// Textures and vertex attributes that control growth.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Maps {
    /// The relative density of roots. Black is bald.
    pub density: Option<Map>,
    /// Multiplies each strand's length.
    pub length: Option<Map>,
    /// Multiplies each strand's width.
    pub width: Option<Map>,
    /// Each strand's colour. Textures are sRGB and attributes are linear.
    pub colour: Option<Map>,
    /// The comb direction. In a texture, red points right and green up, with mid-grey as zero. An attribute is a
    /// vector in the mesh's axes, with mid-grey as zero if its name starts with `COLOR`.
    pub comb: Option<Map>,
    /// Each colour is a region that guides and clumps never cross. Each channel is quantised to 0, ⅓, ⅔ or 1.
    pub regions: Option<Map>,
}

/// A texture or a vertex attribute.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Map {
    /// An image, mapped by the mesh's texture coordinates. A character file selects its base-colour texture.
    #[schemars(extend("x-excludes" = ["attribute"]))]
    pub file: Option<PathBuf>,
    /// The name of a vertex attribute, such as `COLOR_0`.
    pub attribute: Option<String>,
    /// The channel that holds density, length or width.
    pub channel: Channel,
}

/// One of a map's four channels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    /// The first, which also suits greyscale images.
    #[default]
    Red,
    /// The second.
    Green,
    /// The third.
    Blue,
    /// The fourth.
    Alpha,
}

/// An image that is sampled with repeat addressing.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Width and height.
    pub size: [u32; 2],
    /// RGBA as stored, in rows from the top.
    pub texels: Vec<[u8; 4]>,
}

/// The images that [`Maps::files`] names.
pub type Textures = BTreeMap<PathBuf, Texture>;

impl Maps {
    /// The images that the caller must load into [`Textures`].
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.iter_present().filter_map(|(_, map)| map.file.as_deref())
    }

    /// The maps that are present, each with its key.
    pub(crate) fn iter_present(&self) -> impl Iterator<Item = (&'static str, &Map)> {
        self.entries().into_iter().filter_map(|(key, map)| Some((key, map.as_ref()?)))
    }

    /// A sampler for each map that is present, in order of declaration.
    pub(super) fn create_samplers<'a>(
        &self,
        mesh: &'a Mesh,
        textures: &'a Textures,
    ) -> [Result<Option<MapSampler<'a>>, SettingError>; 6] {
        self.entries().map(|(key, map)| {
            let sampler = map.as_ref().map(|map| MapSampler::new(map, mesh, textures));
            sampler.transpose().map_err(|error| error.with_parent(key).with_parent("maps"))
        })
    }

    fn entries(&self) -> [(&'static str, &Option<Map>); 6] {
        let Self { density, length, width, colour, comb, regions } = self;
        [
            ("density", density),
            ("length", length),
            ("width", width),
            ("colour", colour),
            ("comb", comb),
            ("regions", regions),
        ]
    }
}

impl Texture {
    fn fetch_texel(&self, coordinates: Vec2) -> Vec4 {
        let [x, y] = [0, 1].map(|axis| (coordinates[axis].floor() as i64).rem_euclid(self.size[axis].into()) as usize);
        Vec4::from_array(self.texels[y * self.size[0] as usize + x].map(f32::from)) / 255.0
    }

    fn extent(&self) -> Vec2 {
        Vec2::from_array(self.size.map(|texel_count| texel_count as f32))
    }

    /// Filters within the tile that holds `uv`, so that one edge of the image does not bleed into the other.
    fn sample_bilinear(&self, uv: Vec2) -> Vec4 {
        let wrapped_uv = Vec2::select(uv.cmpeq(Vec2::ONE), uv, uv - uv.floor());
        let coordinates = (wrapped_uv * self.extent() - 0.5).max(Vec2::ZERO).min(self.extent() - 1.0);
        let t = coordinates - coordinates.floor();
        let sample_row = |y: f32| {
            self.fetch_texel(coordinates + Vec2::new(0.0, y))
                .lerp(self.fetch_texel(coordinates + Vec2::new(1.0, y)), t.x)
        };
        sample_row(0.0).lerp(sample_row(1.0), t.y)
    }
}

/// A [`Map`] resolved to its texture or attribute data.
pub(super) struct MapSampler<'a> {
    mesh: &'a Mesh,
    channel: usize,
    data: MapData<'a>,
}

enum MapData<'a> {
    Texture { texture: &'a Texture, uvs: &'a [Vec2] },
    Attribute { values: &'a [Vec4], is_colour: bool },
}

impl<'a> MapSampler<'a> {
    fn new(map: &Map, mesh: &'a Mesh, textures: &'a Textures) -> Result<Self, SettingError> {
        let data = match (&map.file, &map.attribute) {
            (Some(file), None) => {
                let is_complete = |Texture { size, texels }: &&Texture| {
                    !texels.is_empty() && texels.len() == size[0] as usize * size[1] as usize
                };
                let make_error =
                    |message: &str| SettingError::new(format!("{} {message}", file.display())).with_parent("file");
                let missing_texture =
                    || make_error("was not supplied, or its texel count is zero or differs from width × height");
                let missing_uvs =
                    || make_error("needs texture coordinates; export the mesh with UVs, or use an attribute");
                MapData::Texture {
                    texture: textures.get(file).filter(is_complete).ok_or_else(missing_texture)?,
                    uvs: mesh.uvs.as_deref().ok_or_else(missing_uvs)?,
                }
            }
            (None, Some(name)) => MapData::Attribute {
                values: mesh.attribute(name).ok_or_else(|| {
                    let names: Vec<&String> = mesh.attributes.iter().map(|(name, _)| name).collect();
                    SettingError::new(format!("the mesh has no attribute `{name}`; it has {names:?}"))
                        .with_parent("attribute")
                })?,
                is_colour: name.starts_with("COLOR"),
            },
            _ => return Err(SettingError::new("needs either `file` or `attribute`")),
        };
        Ok(Self { mesh, channel: map.channel as usize, data })
    }

    fn sample_rgba(&self, point: SurfacePoint) -> Vec4 {
        match self.data {
            MapData::Texture { texture, uvs } => texture.sample_bilinear(point.interpolate(self.mesh, uvs)),
            MapData::Attribute { values, .. } => point.interpolate(self.mesh, values),
        }
    }

    pub fn sample_scalar(&self, point: SurfacePoint) -> f32 {
        self.sample_rgba(point)[self.channel].max(0.0)
    }

    /// Linear RGB.
    pub fn sample_colour(&self, point: SurfacePoint) -> Vec3 {
        let colour = self.sample_rgba(point).truncate();
        let srgb_to_linear =
            |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        if matches!(self.data, MapData::Texture { .. }) { colour.map(srgb_to_linear) } else { colour }
    }

    /// A vector in the mesh's axes, of length one where the comb has its full effect.
    pub fn sample_direction(&self, point: SurfacePoint) -> Vec3 {
        let value = self.sample_rgba(point).truncate();
        match self.data {
            MapData::Attribute { is_colour: false, .. } => value,
            MapData::Attribute { is_colour: true, .. } => value * 2.0 - 1.0,
            MapData::Texture { uvs, .. } => {
                let [a, b, c] = self.mesh.corners(point.triangle as usize);
                let [uv_a, uv_b, uv_c] = self.gather_corner_uvs(uvs, point.triangle as usize);
                let [uv_ab, uv_ac] = [uv_b - uv_a, uv_c - uv_a];
                let handedness = uv_ab.perp_dot(uv_ac).signum();
                let right = ((b - a) * uv_ac.y - (c - a) * uv_ab.y).normalize_or_zero();
                let down = ((c - a) * uv_ab.x - (b - a) * uv_ac.x).normalize_or_zero();
                (right * (value.x * 2.0 - 1.0) - down * (value.y * 2.0 - 1.0)) * handedness
            }
        }
    }

    /// Unfiltered, because a blend of two regions' colours would be a third region.
    pub fn sample_region(&self, point: SurfacePoint) -> u32 {
        let colour = match self.data {
            MapData::Texture { texture, uvs } => {
                texture.fetch_texel(point.interpolate(self.mesh, uvs) * texture.extent())
            }
            MapData::Attribute { values, .. } => {
                values[self.mesh.triangles[point.triangle as usize][point.barycentrics.max_position()] as usize]
            }
        };
        let level = (colour.truncate().saturate() * 3.0).round().as_uvec3();
        level.x | level.y << 2 | level.z << 4
    }

    fn gather_corner_uvs(&self, uvs: &[Vec2], triangle: usize) -> [Vec2; 3] {
        self.mesh.triangles[triangle].map(|vertex| uvs[vertex as usize])
    }
}

impl Density for Option<MapSampler<'_>> {
    fn sample_density(&self, point: SurfacePoint) -> f32 {
        self.as_ref().map_or(1.0, |map| map.sample_scalar(point))
    }

    fn samples_per_edge(&self, triangle: usize) -> u32 {
        let Some(map @ MapSampler { data: MapData::Texture { texture, uvs }, .. }) = self else { return 1 };
        let [a, b, c] = map.gather_corner_uvs(uvs, triangle).map(|uv| uv * texture.extent());
        // About one sample per four texels. If the image repeats, the count is limited to that of one tile.
        let texel_count = (0.5 * (b - a).perp_dot(c - a).abs()).min(texture.extent().element_product());
        (0.5 * texel_count.sqrt()).clamp(3.0, MAX_SAMPLES_PER_EDGE) as u32
    }
}
