//! Ray intersection with the fibres of a groom, accelerated by a uniform grid.

use cowlick::groom::Aabb;
use glam::{IVec3, Vec3};

use super::grooms::Head;

const CELL_SIZE: f32 = 0.003;

#[derive(Clone, Copy, Default)]
struct Segment {
    start: Vec3,
    tangent: Vec3,
    length: f32,
    /// The index of its first point in the groom.
    point: u32,
}

/// A ray-fibre intersection.
#[derive(Clone, Copy)]
pub struct Hit {
    /// The nearest point of the fibre's axis.
    pub axis_point: Vec3,
    pub tangent: Vec3,
    /// From -1 to 1 across the fibre, along `tangent × ray`.
    pub offset: f32,
    /// The index in the groom of the segment's first point.
    pub point: u32,
}

pub enum TraceResult {
    Miss,
    Absorbed,
    Hit(Hit),
}

/// A groom's fibres as cylinders, and its head as a black sphere.
pub struct FibreGrid {
    pub radius: f32,
    pub bounds: Aabb,
    skull_radius: Option<f32>,
    size: IVec3,
    cell_starts: Vec<u32>,
    segments: Vec<Segment>,
}

impl FibreGrid {
    pub fn new(head: &Head) -> Self {
        let points = &head.points;
        let min = points.iter().fold(Vec3::MAX, |min, &point| min.min(point)) - CELL_SIZE;
        let max = points.iter().fold(Vec3::MIN, |max, &point| max.max(point)) + CELL_SIZE;
        let size = ((max - min) / CELL_SIZE).ceil().as_ivec3();
        let radius = head.width / 2.0;
        let mut grid = Self {
            radius,
            bounds: Aabb { min, max },
            skull_radius: head.skull_radius,
            size,
            cell_starts: Vec::new(),
            segments: Vec::new(),
        };

        let make_segment = |point: usize| {
            let (tangent, length) = (points[point + 1] - points[point]).normalize_and_length();
            Segment { start: points[point], tangent, length, point: point as u32 }
        };
        let mut entries = Vec::new();
        for point in (0..points.len()).filter(|point| (point + 1) % head.points_per_strand != 0) {
            let Segment { start, tangent, length, .. } = make_segment(point);
            grid.traverse(start, tangent, length, |cell, _| {
                entries.push((cell as u32, point as u32));
                true
            });
        }
        grid.cell_starts = vec![0; size.element_product() as usize + 1];
        entries.iter().for_each(|&(cell, _)| grid.cell_starts[cell as usize] += 1);
        (1..grid.cell_starts.len()).for_each(|cell| grid.cell_starts[cell] += grid.cell_starts[cell - 1]);
        grid.segments = vec![Segment::default(); entries.len()];
        for (cell, point) in entries {
            grid.cell_starts[cell as usize] -= 1;
            grid.segments[grid.cell_starts[cell as usize] as usize] = make_segment(point as usize);
        }
        grid
    }

    /// Finds the closest hit of a ray, ignoring the fibre of `origin_hit`.
    pub fn trace(&self, origin: Vec3, direction: Vec3, origin_hit: Option<&Hit>) -> TraceResult {
        let skull_distance = self.skull_radius.and_then(|radius| {
            let nearest = -origin.dot(direction);
            let discriminant = radius * radius - origin.length_squared() + nearest * nearest;
            (discriminant > 0.0 && nearest > 0.0).then(|| nearest - discriminant.sqrt())
        });
        let mut nearest = skull_distance.unwrap_or(f32::MAX);
        let mut result = if skull_distance.is_some() { TraceResult::Absorbed } else { TraceResult::Miss };
        self.traverse(origin, direction, nearest, |cell, exit| {
            for segment in &self.segments[self.cell_starts[cell] as usize..self.cell_starts[cell + 1] as usize] {
                let common_normal = segment.tangent.cross(direction);
                let to_start = segment.start - origin;
                let line_offset = -to_start.dot(common_normal);
                let sin_squared = common_normal.length_squared();
                if line_offset * line_offset >= self.radius * self.radius * sin_squared
                    || origin_hit.is_some_and(|hit| hit.point.abs_diff(segment.point) <= 1)
                {
                    continue;
                }
                let offset = line_offset / (self.radius * sin_squared.sqrt());
                let closest = segment.tangent.cross(to_start).dot(common_normal) / sin_squared;
                let distance = closest - self.radius * ((1.0 - offset * offset).max(0.0) / sin_squared).sqrt();
                let along = (direction * distance - to_start).dot(segment.tangent);
                if distance > 0.0 && distance < nearest && (0.0..segment.length).contains(&along) {
                    nearest = distance;
                    let axis_point = segment.start + segment.tangent * along;
                    result =
                        TraceResult::Hit(Hit { axis_point, tangent: segment.tangent, offset, point: segment.point });
                }
            }
            nearest > exit
        });
        result
    }

    /// 3D DDA: visits the cells along a ray, each with its exit distance, while `visit` returns true.
    fn traverse(&self, origin: Vec3, direction: Vec3, length: f32, mut visit: impl FnMut(usize, f32) -> bool) {
        let Aabb { min, max } = self.bounds;
        let inverse = direction.recip().clamp(Vec3::splat(-1e9), Vec3::splat(1e9));
        let to_min = (min - origin) * inverse;
        let to_max = (max - origin) * inverse;
        let entry_distance = to_min.min(to_max).max_element().max(0.0);
        let exit_distance = to_min.max(to_max).min_element().min(length);
        if entry_distance >= exit_distance {
            return;
        }
        let first =
            ((origin + direction * entry_distance - min) / CELL_SIZE).as_ivec3().clamp(IVec3::ZERO, self.size - 1);
        let step = inverse.signum();
        let mut exits = ((min + (first.as_vec3() + step.max(Vec3::ZERO)) * CELL_SIZE - origin) * inverse).to_array();
        let strides = (IVec3::new(1, self.size.x, self.size.x * self.size.y) * step.as_ivec3()).to_array();
        let mut cell = (first.z * self.size.y + first.y) * self.size.x + first.x;
        let cell_crossing_distances = (inverse.abs() * CELL_SIZE).to_array();
        while (cell as usize) < self.cell_starts.len() - 1 {
            let axis = usize::from(exits[1] < exits[0]);
            let axis = if exits[2] < exits[axis] { 2 } else { axis };
            if !visit(cell as usize, exits[axis]) || exits[axis] >= exit_distance {
                return;
            }
            exits[axis] += cell_crossing_distances[axis];
            cell += strides[axis];
        }
    }
}
