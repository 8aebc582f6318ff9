//! The camera, its frustum, and the projection of bounding spheres.

use glam::{DAffine3, DMat4, DVec3, Mat4, UVec2, Vec2, Vec4};

/// A camera. It looks down its own -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Its pose in the world, with no scale. It may mirror.
    pub world_from_view: DAffine3,
    /// To Vulkan's clip space, where Y points down and depth spans 0 to 1, without jitter. Perspective and
    /// orthographic, standard and reversed depth all work.
    pub projection: Mat4,
}

impl Camera {
    /// A Y-up perspective camera with reversed depth and no far plane. The field of view is in radians.
    pub fn look_at(eye: DVec3, target: DVec3, fov_y: f32, aspect: f32, near: f32) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        let focal = 1.0 / (fov_y / 2.0).tan();
        Self {
            world_from_view: DAffine3::from_cols(right, back.cross(right), back, eye),
            projection: Mat4::from_cols(Vec4::X * focal / aspect, Vec4::NEG_Y * focal, Vec4::NEG_W, Vec4::Z * near),
        }
    }

    /// Its position in the world.
    pub fn eye(&self) -> DVec3 {
        self.world_from_view.translation
    }

    /// To clip space from world axes centred on the eye, which stays precise in `f32` far from the world's origin.
    pub fn clip_from_eye(&self) -> Mat4 {
        self.projection * DMat4::from_mat3(self.world_from_view.matrix3.transpose()).as_mat4()
    }

    pub(crate) fn is_orthographic(&self) -> bool {
        self.projection.z_axis.w == 0.0
    }

    pub(crate) fn frustum(&self, size: UVec2) -> Frustum {
        let clip_from_eye = self.clip_from_eye();
        let focal_pixels = self.focal_pixels(size.y);
        Frustum { rows: [0, 1, 3].map(|row| clip_from_eye.row(row)), size: size.as_vec2(), focal_pixels, camera: *self }
    }

    /// Pixels that a metre spans where clip-space w is one.
    pub(crate) fn focal_pixels(&self, height: u32) -> f32 {
        self.projection.y_axis.y.abs() * height as f32 / 2.0
    }
}

/// A camera with its viewport size, for frustum culling.
pub(crate) struct Frustum {
    camera: Camera,
    /// The matrix rows for clip-space x, y and w.
    rows: [Vec4; 3],
    size: Vec2,
    focal_pixels: f32,
}

/// A sphere projected into a viewport.
pub(crate) struct ProjectedSphere {
    /// Metres from the eye to its centre.
    pub distance: f32,
    /// The scale of its contents, somewhat in front of its centre.
    pub pixels_per_metre: f32,
    /// Its bounding rectangle in pixels: min, then max.
    pub rectangle: [Vec2; 2],
}

impl Frustum {
    /// `None` if the sphere is outside the frustum.
    pub fn project_sphere(&self, (centre, radius): (DVec3, f32)) -> Option<ProjectedSphere> {
        let [x, y, w] = self.rows;
        let centre = (centre - self.camera.eye()).as_vec3();
        let evaluate_plane =
            |row: Vec4, radii: f32| row.dot(centre.extend(1.0)) + radii * radius * row.truncate().length();
        if [w + x, w - x, w + y, w - y].into_iter().any(|plane| evaluate_plane(plane, 1.0) < 0.0) {
            return None;
        }
        let (min_w, max_w) = (evaluate_plane(w, -1.0), evaluate_plane(w, 1.0));
        let to_pixel = |radii: f32, w: f32| {
            (Vec2::new(evaluate_plane(x, radii), evaluate_plane(y, radii)) / w + 1.0) / 2.0 * self.size
        };
        let rectangle = if min_w > 0.0 {
            [to_pixel(-1.0, min_w).min(to_pixel(-1.0, max_w)), to_pixel(1.0, min_w).max(to_pixel(1.0, max_w))]
        } else {
            [Vec2::ZERO, 2.0 * self.size]
        };
        // The sphere bounds fully extended strands, so typical hair lies only 0.2 radii nearer than its centre.
        let typical_w = evaluate_plane(w, -0.2).max(0.1 * (max_w - min_w) / 2.0);
        Some(ProjectedSphere { distance: centre.length(), pixels_per_metre: self.focal_pixels / typical_w, rectangle })
    }
}
