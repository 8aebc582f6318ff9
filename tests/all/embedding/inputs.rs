//! A host's inputs and outputs: several views, its own vertices, and motion vectors.

use std::sync::Arc;

use cowlick::glam::{Affine3A, DAffine3, DVec3, Quat, Vec2, Vec3, Vec4};
use cowlick::groom::{Layout, Mesh};
use cowlick::*;

use super::fixture::{HairFixture, sum_coverage};
use super::host::{DEFAULT_CONFIG, Host};
use crate::drawing::fixture::{
    DrawFixture, IMAGE_SIZE, PIXEL_SIZE, assert_relative_error, make_line, make_strands, make_view,
};

fn make_transformed_view(transform: DAffine3) -> View {
    let mut view = make_view(Raster::Compute);
    view.camera.world_from_view = transform * view.camera.world_from_view;
    view
}

fn compute_mean_column(image: &[Vec4]) -> f32 {
    image.iter().enumerate().map(|(index, pixel)| (index as u32 % IMAGE_SIZE) as f32 * pixel.w).sum::<f32>()
        / sum_coverage(image)
}

#[test]
fn stereo_and_mirrored_views_draw_the_same_simulation_step() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let gpu = host.create_gpu();
    let [left, right] = [-4.0, 4.0]
        .map(|pixels| make_transformed_view(DAffine3::from_translation(DVec3::X * pixels * f64::from(PIXEL_SIZE))));
    let mirror = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let views = [left, right, make_transformed_view(DAffine3::IDENTITY), make_transformed_view(mirror)];
    let mut draw = |views: &[View]| HairFixture::new(&gpu).unwrap().render_images(&mut host, views).unwrap();

    let images = draw(&views);
    for (view, image) in views.iter().zip(&images) {
        assert!(draw(&[*view])[0] == *image, "a view depends on those drawn before it");
    }
    assert_relative_error(compute_mean_column(&images[0]) - compute_mean_column(&images[1]), 8.0, 0.02, "disparity");
    // Each strand samples its occlusion at a small screen-space offset, which a mirror does not flip. That changes
    // which strands stochastic LOD prunes, but at full detail it does not change the coverage.
    let full_detail_images = draw(&[2, 3].map(|view| View { detail: Detail::Full, ..views[view] }));
    for (pair, coverage_limit) in [(&images[2..], 0.005), (&full_detail_images[..], 0.001)] {
        let flipped = pair[1].chunks(IMAGE_SIZE as usize).flat_map(|row| row.iter().rev());
        let difference: Vec4 = flipped.zip(&pair[0]).map(|(a, b)| (*a - *b).abs()).sum();
        let relative_error = difference / pair[0].iter().sum::<Vec4>();
        assert!(relative_error.w < coverage_limit && relative_error.max_element() < 0.08, "{relative_error}");
    }
    let [unmirrored, mirrored] = [2, 3].map(|view| images[view].iter().sum::<Vec4>().truncate().element_sum());
    assert_relative_error(mirrored, unmirrored, 0.02, "light");
}

#[test]
fn roots_follow_the_hosts_vertex_buffer_in_the_same_frame() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let gpu = host.create_gpu();
    let positions = vec![Vec3::new(-0.1, 0.0, 0.1), Vec3::new(0.1, 0.0, 0.1), Vec3::new(0.0, 0.0, -0.1)];
    let mesh = Arc::new(Mesh { positions, triangles: vec![[0, 1, 2]], normals: vec![Vec3::Y; 3], ..Mesh::default() });
    let roots = [Vec3::ZERO, Vec3::new(0.03, 0.0, 0.05), Vec3::new(-0.02, 0.0, 0.01)];
    let physics = Physics { guide_ratio: 1, ..Physics::default() };
    let tuft = make_strands(roots.map(|root| make_line(root, root + 0.03 * Vec3::Y, 4)), 1e-4);
    let layout = Arc::new(Layout::from_strands(tuft, Some(&mesh), &physics.guides()).unwrap());
    let groom = Arc::new(Groom::new(&gpu, layout, &Style::default(), None).unwrap());
    let mut instances = [Instance::new(vec![Part::new(groom.clone(), physics, Material::default())])];
    instances[0].surface = Some(Arc::new(Surface::new(&gpu, mesh.clone(), None).unwrap()));
    let mut hair = Hair::new(&gpu).unwrap();
    let points = gpu.readback("points", 3 * groom.point_count() as usize).unwrap();

    for frame in 0..4 {
        let amount = frame as f32;
        let scale = Vec3::new(1.0 + 0.05 * amount, 1.0, 1.0);
        let rotation = Quat::from_rotation_z(0.05 * amount);
        let deform = Affine3A::from_scale_rotation_translation(scale, rotation, Vec3::splat(0.002 * amount));
        // Positions are interleaved with other attributes.
        let interleave = |position: &Vec3| [Vec3::NAN, deform.transform_point3(*position), Vec3::NAN];
        let vertices =
            gpu.buffer_from("host vertices", &mesh.positions.iter().map(interleave).collect::<Vec<_>>()).unwrap();
        // SAFETY: `vertices` has a position for each mesh vertex at this offset and stride, and outlives the frame.
        let host_vertices = unsafe { HostVertices::new(vertices.address().offset(12), 36) };
        instances[0].pose.vertices = Some(host_vertices.unwrap());
        host.run_frame(&gpu, |[commands, _]| {
            // SAFETY: `Host::run_frame` provides a recording command buffer, and submits it once.
            let recorder = &mut unsafe { gpu.record(commands) };
            hair.simulate(recorder, &mut instances, &World::default(), 1.0 / 50.0).unwrap();
            hair.export(recorder, &instances[0], 0, points.buffer()).unwrap();
        });
        host.wait_for_all_frames();
        for (strand, root) in groom.to_strands(&points.read()).unwrap().iter().zip(roots) {
            assert!(strand[0].distance(deform.transform_point3(root)) < 1e-5, "frame {frame}: {}", strand[0]);
            assert_relative_error(strand[0].distance(strand[4]), 0.03, 0.03, frame);
        }
    }
}

#[test]
fn motion_vectors_follow_simulated_hair() {
    let mut fixture = DrawFixture::new();
    fixture.writes_all_outputs = true;
    for opaque in [false, true] {
        // A rod this thick barely bends.
        fixture.set_strands(make_strands([make_line(Vec3::NEG_Y * 0.02, Vec3::Y * 0.02, 4)], 4.0 * PIXEL_SIZE));
        fixture.instances[0].parts[0].physics.solver = Solver::Rod;
        let view = View { opaque, ..make_view(Raster::Compute) };
        for pixels in [-6.0, -4.0, -2.0] {
            fixture.instances[0].transform.translation.x = pixels * f64::from(PIXEL_SIZE);
            let image = fixture.draw(&view);
            assert!(image.motion.iter().all(|motion| motion.is_finite()), "opaque: {opaque}, at {pixels}");
        }
        fixture.instances[0].transform.translation.x = 0.0;
        let image = fixture.draw(&view);
        let motion = image.motion[image.get_centre_index()];
        assert!(motion.distance(Vec2::new(-2.0, 0.0)) < 0.2, "opaque: {opaque}, {motion}");
    }
}
