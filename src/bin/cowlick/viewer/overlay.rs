//! Wireframe overlays on the viewport: colliders, and the gizmo of the selected tool.

use std::f64::consts::TAU;
use std::sync::Arc;

use cowlick::scene::character::Character;
use cowlick::scene::{Collision, Scene};
use cowlick::{Instance, Obstacle, Wind};
use egui::{Color32, Painter, Pos2, Shape, Stroke};
use glam::{DAffine3, DVec3, Vec3};

use super::orbit::ViewportCamera;
use super::theme;
use super::tools::{Tool, Tools, pick_bounding_sphere};

const SEGMENTS_PER_ARC: u32 = 32;
const CONTOUR_PLANE_COUNT: u32 = 36;
/// In a crowd, only this many of the nearest instances show their colliders.
const MAX_OVERLAY_INSTANCES: usize = 8;

/// Draws world-space lines with egui.
pub struct WireframePainter<'a> {
    pub painter: &'a Painter,
    pub viewport: ViewportCamera,
}

impl WireframePainter<'_> {
    /// Draws nothing unless every position projects.
    fn draw_polyline(&self, positions: impl IntoIterator<Item = DVec3>, colour: Color32) {
        let points: Option<Vec<Pos2>> = positions.into_iter().map(|position| self.viewport.project(position)).collect();
        self.painter.extend(points.map(|points| Shape::line(points, Stroke::new(1.2, colour))));
    }

    /// Draws `circle_fraction` of a circle, from `centre + x_axis` toward `centre + y_axis`.
    fn draw_arc(&self, centre: DVec3, [x_axis, y_axis]: [DVec3; 2], circle_fraction: f64, colour: Color32) {
        let angles =
            (0..=SEGMENTS_PER_ARC).map(|index| TAU * circle_fraction * f64::from(index) / f64::from(SEGMENTS_PER_ARC));
        self.draw_polyline(angles.map(|angle| centre + x_axis * angle.cos() + y_axis * angle.sin()), colour);
    }

    fn draw_capsule(&self, [start, end]: [DVec3; 2], radius: f64, colour: Color32) {
        let axis = (end - start).normalize_or(DVec3::Y);
        let silhouette = axis.cross(self.viewport.camera.eye() - start).normalize_or(axis.any_orthonormal_vector());
        let radials = [silhouette, silhouette.cross(axis)].map(|direction| direction * radius);
        for (centre, outward) in [(start, -axis), (end, axis)] {
            self.draw_arc(centre, radials, 1.0, colour);
            radials.iter().for_each(|radial| self.draw_arc(centre, [*radial, outward * radius], 0.5, colour));
        }
        for radial in radials.iter().flat_map(|radial| [*radial, -*radial]) {
            self.draw_polyline([start + radial, end + radial], colour);
        }
    }

    /// Draws the dryer's cone or the brush's circle.
    pub fn draw_tool_gizmo(&self, tools: &Tools, scene: &Scene, pointer: Option<Pos2>) {
        if let Some(Wind { position, direction, spread_degrees, reach, .. }) = tools.dryer_wind {
            let nozzle = DVec3::from(position);
            let axis = Vec3::from(direction).as_dvec3();
            let basis = <[DVec3; 2]>::from(axis.any_orthonormal_pair());
            let slope = spread_degrees.to_radians().tan();
            for (range_fraction, opacity) in [(0.02, 1.0), (0.06, 0.8), (0.11, 0.55), (0.17, 0.3)] {
                let distance = f64::from(reach) * range_fraction;
                let colour = theme::BLUE.gamma_multiply(opacity);
                let centre = nozzle + axis * distance;
                let radials = basis.map(|direction| direction * distance * f64::from(slope));
                self.draw_arc(centre, radials, 1.0, colour);
                for radial in radials {
                    self.draw_polyline([centre + radial, nozzle, centre - radial], colour);
                }
            }
        }
        if let (Tool::Brush, Some(pointer)) = (tools.selected, pointer)
            && let Some((centre, _)) = pick_bounding_sphere(pointer, &self.viewport, scene)
        {
            let radius = tools.brush_radius * self.viewport.compute_points_per_metre(centre) as f32;
            self.painter.circle_stroke(pointer, radius, (1.5, theme::ACCENT));
        }
    }
}

/// The intersection of a mesh edge with a contour plane.
#[derive(Clone, Copy)]
struct EdgeIntersection {
    vertices: [u32; 2],
    /// From 0 at the first vertex to 1 at the second.
    t: f32,
}

type ContourSegment = [EdgeIntersection; 2];

/// Shows spheres and capsules as wireframes, and a collision mesh as contour lines.
#[derive(Default)]
pub struct ColliderOverlay {
    cached_contours: Option<(Arc<Character>, Vec<ContourSegment>)>,
}

impl ColliderOverlay {
    pub fn draw(&mut self, painter: &WireframePainter, scene: &Scene, tools: &Tools) {
        for Obstacle { position, half_axis, radius, .. } in &scene.world.obstacle {
            let centre = DVec3::from(*position);
            let half_axis = Vec3::from(*half_axis).as_dvec3();
            painter.draw_capsule([centre - half_axis, centre + half_axis], f64::from(*radius), theme::BLUE);
        }
        let has_mesh_collision =
            scene.file().character.as_ref().is_some_and(|character| character.collision == Collision::Mesh);
        let character = scene.assets().character().filter(|_| has_mesh_collision);
        self.cached_contours = character.map(|character| match self.cached_contours.take() {
            Some(cached) if Arc::ptr_eq(&cached.0, character) => cached,
            _ => (character.clone(), compute_contours(character)),
        });

        let get_distance = |instance: &Instance| instance.transform.translation.distance(painter.viewport.camera.eye());
        let mut instances: Vec<&Instance> = scene.instances.iter().collect();
        instances.sort_by(|a, b| get_distance(a).total_cmp(&get_distance(b)));
        for instance in instances.into_iter().take(MAX_OVERLAY_INSTANCES) {
            let world_from_instance = tools.apply_grab(instance.transform);
            for collider in &instance.colliders {
                let joint =
                    collider.joint.and_then(|index| instance.pose.joints.get(index)).copied().unwrap_or_default();
                let transform = world_from_instance * joint.as_daffine3();
                let ends = [collider.start, collider.end].map(|end| transform.transform_point3(end.as_dvec3()));
                let radius = f64::from(collider.radius) * transform.matrix3.determinant().abs().cbrt();
                painter.draw_capsule(ends, radius, if collider.pins { theme::PINK } else { theme::GREEN });
            }
            if let Some((character, segments)) = &self.cached_contours {
                draw_contours(painter, character, segments, instance, world_from_instance);
            }
        }
    }
}

/// Intersects the triangles with evenly spaced horizontal planes, in the bind pose.
fn compute_contours(character: &Character) -> Vec<ContourSegment> {
    let mesh = &character.mesh;
    let [min, max] = mesh.bounds();
    let spacing = ((max.y - min.y) / CONTOUR_PLANE_COUNT as f32).max(1e-6);
    // In units of `spacing`, so that the planes lie at integers.
    let get_height = |vertex: u32| (mesh.positions[vertex as usize].y - min.y) / spacing + 0.5;
    let intersect_triangle = |[a, b, c]: [u32; 3], plane: f32| {
        let edges = [[a, b], [b, c], [c, a]].into_iter();
        let crossing_edges = edges.filter(|[a, b]| (get_height(*a) < plane) != (get_height(*b) < plane));
        let mut intersections = crossing_edges.map(|[a, b]| EdgeIntersection {
            vertices: [a, b],
            t: (plane - get_height(a)) / (get_height(b) - get_height(a)),
        });
        Some([intersections.next()?, intersections.next()?])
    };
    let segments = mesh.triangles.iter().flat_map(|&triangle| {
        let heights = Vec3::from(triangle.map(get_height));
        (heights.min_element().ceil() as u32..=heights.max_element() as u32)
            .filter_map(move |plane| intersect_triangle(triangle, plane as f32))
    });
    segments.collect()
}

/// Draws the front-facing segments. Like the distance field, they are skinned but ignore morph targets.
fn draw_contours(
    painter: &WireframePainter,
    character: &Character,
    segments: &[ContourSegment],
    instance: &Instance,
    world_from_instance: DAffine3,
) {
    let mesh = &character.mesh;
    let skin_vertex = |vertex: u32, normal_offset: f32| {
        let position = mesh.positions[vertex as usize] + normal_offset * mesh.normals[vertex as usize];
        let skinned = mesh.skin.as_ref().map_or(position, |skin| {
            let skin = &skin[vertex as usize];
            let get_joint = |index: u16| instance.pose.joints.get(usize::from(index)).copied().unwrap_or_default();
            skin.joints
                .iter()
                .zip(skin.weights)
                .map(|(index, weight)| get_joint(*index).transform_point3(position) * weight)
                .sum()
        });
        world_from_instance.transform_point3(skinned.as_dvec3())
    };
    let evaluate_intersection =
        |EdgeIntersection { vertices: [a, b], t }| skin_vertex(a, 0.0).lerp(skin_vertex(b, 0.0), t.into());
    for segment in segments {
        let vertex = segment[0].vertices[0];
        let position = skin_vertex(vertex, 0.0);
        let normal = skin_vertex(vertex, 0.01) - position;
        if normal.dot(painter.viewport.camera.eye() - position) > 0.0 {
            painter.draw_polyline(segment.map(evaluate_intersection), theme::GREEN);
        }
    }
}
