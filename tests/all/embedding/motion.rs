//! Motion vectors in a frame that is not continuous with the previous one.

use std::sync::Arc;

use cowlick::ash::vk;
use cowlick::glam::{DMat3, Vec2, Vec3};
use cowlick::groom::Mesh;
use cowlick::*;
use half::f16;

use super::failures::assert_invalid;
use super::fixture::{COLOUR_FORMAT, HairFixture, create_clump_instance, create_storage_image};
use super::host::{DEFAULT_CONFIG, Host};
use crate::drawing::fixture::{IMAGE_SIZE, PIXEL_SIZE, make_view};

/// Runs a frame, with or without a simulation step, and returns its longest motion vector in pixels.
fn measure_max_motion(host: &mut Host, fixture: &mut HairFixture, is_simulated: bool) -> Result<f32> {
    let HairFixture { gpu, hair, instances, lights, seconds } = fixture;
    let colour = create_storage_image(gpu, COLOUR_FORMAT)?;
    let motion = create_storage_image(gpu, vk::Format::R16G16_SFLOAT)?;
    let texels = gpu.readback::<[f16; 2]>("motion", (IMAGE_SIZE * IMAGE_SIZE) as usize)?;
    let target = Target { motion: Some(motion.view()), ..Target::new(colour.view()) };
    let recorded = host.run_frame(gpu, |[commands, _]| {
        // SAFETY: `Host::run_frame` provides a recording command buffer, and submits it once.
        let recorder = &mut unsafe { gpu.record(commands) };
        recorder.pass("clear", |pass| Ok([&colour, &motion].map(|image| pass.clear(image, [0.0; 4]))))?;
        if is_simulated {
            hair.simulate(recorder, instances, &World::default(), *seconds)?;
        }
        hair.light(recorder, instances, lights)?;
        hair.draw(recorder, instances, &make_view(Raster::Compute), &target)?;
        recorder.pass("copy", |pass| {
            pass.copy_image(&motion, texels.buffer());
            Ok(())
        })
    });
    host.wait_for_all_frames();
    let lengths = texels.read().into_iter().map(|texel| Vec2::from(texel.map(f16::to_f32)).length());
    recorded.map(|()| lengths.max_by(f32::total_cmp).unwrap())
}

#[test]
fn nothing_moves_in_a_frame_that_is_not_simulated() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let mut fixture = HairFixture::new(&host.create_gpu()).unwrap();
    let triangle =
        Mesh { positions: Vec3::AXES.into(), triangles: vec![[0, 1, 2]], normals: vec![Vec3::Y; 3], ..Mesh::default() };
    fixture.instances[0].surface = Some(Arc::new(Surface::new(&fixture.gpu, Arc::new(triangle), None).unwrap()));
    measure_max_motion(&mut host, &mut fixture, true).unwrap();
    for is_simulated in [true, false, false, true] {
        if is_simulated {
            fixture.instances[0].transform.translation.x += 3.0 * f64::from(PIXEL_SIZE);
            fixture.instances[0].transform.matrix3 *= DMat3::from_rotation_z(0.05);
        }
        let pixels = measure_max_motion(&mut host, &mut fixture, is_simulated).unwrap();
        assert!(if is_simulated { pixels > 2.0 } else { pixels < 0.01 }, "{is_simulated}: {pixels}");
        let body = fixture.instances[0].posed().unwrap();
        assert_eq!([body.previous_positions != body.positions, body.previous_origin != body.origin], [is_simulated; 2]);
    }
}

#[test]
fn a_reattached_part_has_no_motion_from_its_last_frame() {
    let mut host = Host::new(DEFAULT_CONFIG);
    let gpu = host.create_gpu();
    for instance_index in [0, 1] {
        let mut fixture = HairFixture::new(&gpu).unwrap();
        fixture.instances = vec![create_clump_instance(&gpu, 40).unwrap(), Instance::new(Vec::new())];
        measure_max_motion(&mut host, &mut fixture, true).unwrap();
        let part = fixture.instances[0].parts.pop().unwrap();
        fixture.instances[instance_index].transform.matrix3 = DMat3::from_rotation_z(0.3);
        (0..2).for_each(|_| drop(fixture.render_images(&mut host, &[]).unwrap()));

        fixture.instances = vec![fixture.instances.swap_remove(instance_index)];
        host.free_dropped_resources(&gpu);
        fixture.instances[0].parts.push(part);
        assert_invalid(measure_max_motion(&mut host, &mut fixture, false), "Hair::simulate");
        let [first, second] = [(); 2].map(|()| measure_max_motion(&mut host, &mut fixture, true).unwrap());
        assert!(first < 0.01 && second < 1.0, "on instance {instance_index}: {first}, {second}");
    }
}
