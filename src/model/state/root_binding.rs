//! The joints and morph targets that move a groom's roots, and the bounds of those roots.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use glam::{Mat3, Vec3};

use super::sphere::Sphere;
use crate::geometry::Mesh;
use crate::groom::Layout;
use crate::model::pose::compute_max_scale;
use crate::{Error, Pose, Result, Surface};

pub(crate) struct RootBinding {
    layout: Weak<Layout>,
    surface: Option<Weak<Surface>>,
    /// The joint with the greatest total weight on the roots.
    pub anchor_joint: Option<usize>,
    /// Whether any root does not move rigidly with `anchor_joint`.
    pub is_deformable: bool,
    /// Bounds the roots in the bind pose.
    pub rest_bounds: Sphere,
    /// For each joint, the bounds of the root triangles' vertices that it influences.
    joint_bounds: Vec<(usize, Sphere)>,
    /// For each morph target, the maximum displacement of a root.
    max_morph_offsets: Vec<f32>,
}

/// Lets the instances of a crowd share one [`RootBinding`].
#[derive(Default)]
pub(crate) struct RootBindingCache(Vec<Arc<RootBinding>>);

impl RootBindingCache {
    pub fn get_or_create(&mut self, layout: &Arc<Layout>, surface: Option<&Arc<Surface>>) -> Result<Arc<RootBinding>> {
        if let Some(cached) = self.0.iter().find(|cached| cached.matches(layout, surface)) {
            return Ok(cached.clone());
        }
        self.0.retain(|cached| Arc::strong_count(cached) > 1);
        let binding = Arc::new(RootBinding::new(layout, surface)?);
        self.0.push(binding.clone());
        Ok(binding)
    }
}

impl RootBinding {
    fn new(layout: &Arc<Layout>, surface: Option<&Arc<Surface>>) -> Result<Self> {
        let mut binding = Self {
            layout: Arc::downgrade(layout),
            surface: surface.map(Arc::downgrade),
            anchor_joint: None,
            is_deformable: false,
            rest_bounds: Sphere::from_points(layout.roots().iter().map(|root| root.position)),
            joint_bounds: Vec::new(),
            max_morph_offsets: Vec::new(),
        };
        if let Some(surface) = surface {
            binding.collect_joint_weights(layout, &surface.mesh)?;
        }
        Ok(binding)
    }

    fn collect_joint_weights(&mut self, layout: &Layout, mesh: &Mesh) -> Result<()> {
        let mut roots_per_vertex = vec![0u32; mesh.positions.len()];
        let mut max_surface_distance = 0.0f32;
        for root in layout.roots() {
            let index = root.surface_point.triangle;
            let triangle = mesh.triangles.get(index as usize).ok_or_else(|| {
                Error::Invalid(format!(
                    "the groom is bound to another mesh: it has a root on triangle {index}, but \
                     Instance::surface has {} triangles",
                    mesh.triangles.len()
                ))
            })?;
            triangle.iter().for_each(|&vertex| roots_per_vertex[vertex as usize] += 1);
            let surface_distance = root.position.distance(root.surface_point.interpolate(mesh, &mesh.positions));
            max_surface_distance = max_surface_distance.max(surface_distance);
        }
        let scalp_vertices = || (0..roots_per_vertex.len()).filter(|&vertex| roots_per_vertex[vertex] > 0);
        let max_offset = |morph: &Vec<Vec3>| scalp_vertices().map(|vertex| morph[vertex].length()).fold(0.0, f32::max);
        self.max_morph_offsets = mesh.morphs.iter().map(max_offset).collect();

        let mut joints = BTreeMap::<usize, (f32, Vec<Vec3>)>::new();
        for vertex in scalp_vertices() {
            for (joint, weight) in mesh.skin.iter().flat_map(|skins| skins[vertex].iter_influences()) {
                let (total_weight, positions) = joints.entry(joint.into()).or_default();
                *total_weight += weight * roots_per_vertex[vertex] as f32;
                positions.push(mesh.positions[vertex]);
            }
        }
        self.anchor_joint = joints.iter().max_by(|a, b| a.1.0.total_cmp(&b.1.0)).map(|(&joint, _)| joint);
        self.is_deformable = joints.len() > 1 || self.max_morph_offsets.iter().any(|&offset| offset > 0.0);
        for (joint, (_, positions)) in joints {
            let mut bounds = Sphere::from_points(positions.iter().copied());
            bounds.radius += max_surface_distance;
            self.joint_bounds.push((joint, bounds));
        }
        Ok(())
    }

    pub fn matches(&self, layout: &Arc<Layout>, surface: Option<&Arc<Surface>>) -> bool {
        self.matches_layout(layout) && self.surface.as_ref().map(Weak::as_ptr) == surface.map(Arc::as_ptr)
    }

    pub fn matches_layout(&self, layout: &Arc<Layout>) -> bool {
        self.layout.as_ptr() == Arc::as_ptr(layout)
    }

    pub fn is_on_surface(&self) -> bool {
        self.surface.is_some()
    }

    /// Bounds all points within `margin` of the posed roots, before the instance's transform. `joint` is `Part::joint`.
    pub fn compute_posed_bounds(&self, pose: &Pose, joint: Option<usize>, margin: f32) -> Sphere {
        let morphs = self.max_morph_offsets.iter().zip(&pose.morph_weights);
        let morph_offset: f32 = morphs.map(|(offset, weight)| offset * weight.abs()).sum();
        let transform_bounds = |joint: Option<usize>, bounds: Sphere| {
            let transform = pose.get_joint_transform(joint);
            Sphere {
                centre: transform.transform_point3(bounds.centre),
                radius: (bounds.radius + morph_offset + margin) * compute_max_scale(Mat3::from(transform.matrix3)),
            }
        };
        (self.joint_bounds.iter())
            .filter(|_| self.is_deformable)
            .map(|&(joint, bounds)| transform_bounds(Some(joint), bounds))
            .reduce(Sphere::union)
            .unwrap_or_else(|| transform_bounds(joint.or(self.anchor_joint), self.rest_bounds))
    }
}
