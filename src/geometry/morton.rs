//! Morton (Z-order) sorting, which gives consecutive elements spatial locality.

use glam::Vec3;
use rayon::prelude::*;

use super::Aabb;

/// The points' indices in Morton order.
pub(crate) fn sort_indices(points: &[Vec3]) -> Vec<u32> {
    let Aabb { min, max } = Aabb::from_par_points(points.par_iter().copied());
    // A key holds the Morton code above the index. Cells are cubes, so a flat box needs no special case.
    let index_bits = points.len().next_power_of_two().ilog2();
    let last_cell = (1u32 << ((64 - index_bits) / 3)) - 1;
    let cells_per_metre = last_cell as f32 / (max - min).max_element().max(1e-20);
    let make_key = |(index, &point): (usize, &Vec3)| {
        let [x, y, z] =
            ((point - min) * cells_per_metre).as_uvec3().to_array().map(|cell| spread_bits(cell.min(last_cell)));
        (x | y << 1 | z << 2) << index_bits | index as u64
    };
    let mut keys: Vec<u64> = points.par_iter().enumerate().map(make_key).collect();
    keys.par_sort_unstable();
    keys.into_iter().map(|key| (key & ((1 << index_bits) - 1)) as u32).collect()
}

/// Moves bit i of a 21-bit number to bit 3i.
fn spread_bits(cell: u32) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    STEPS.iter().fold(cell.into(), |bits: u64, &(shift, mask)| (bits | bits << shift) & mask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planar_grid_sorts_in_z_order() {
        let grid: Vec<_> = (0..16).map(|i| Vec3::new((i % 4) as f32, (i / 4) as f32, 7.0)).collect();
        assert_eq!(sort_indices(&grid), [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15]);
    }

    #[test]
    fn coincident_points_keep_their_order() {
        assert_eq!(sort_indices(&[Vec3::ONE]), [0]);
        assert_eq!(sort_indices(&[Vec3::ONE; 3]), [0, 1, 2]);
    }
}
