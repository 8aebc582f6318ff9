use cowlick::glam::{DVec3, Quat, Vec3};
use cowlick::groom::Strands;
use cowlick::{Detail, Instance, Raster, View};

use super::fixture::*;

/// Vertical strands, evenly spread over a width of 2 cm and a depth of 0.8 mm.
fn make_sheet(count: usize, width: f32) -> Strands {
    let position_of =
        |index: usize, y| Vec3::new((index % 40) as f32 * 5e-4 - 0.01, y, index as f32 / count as f32 * -8e-4);
    make_strands((0..count).map(|index| make_line(position_of(index, 0.02), position_of(index, -0.02), 4)), width)
}

/// A quarter of the strands is too few for occlusion phases, so none of it is culled.
#[test]
fn occlusion_culling_removes_only_invisible_opaque_hair() {
    let mut fixture = DrawFixture::new();
    fixture.size = 4 * IMAGE_SIZE;
    fixture.writes_all_outputs = true;
    let quarter = |index: usize| {
        let mut clump = make_clump(6000, 0.1 * PIXEL_SIZE);
        let rotation = Quat::from_rotation_z(0.4 * index as f32);
        clump.points.iter_mut().for_each(|point| *point = rotation * *point);
        clump
    };
    for raster in RASTERS {
        let view = View { opaque: true, detail: Detail::Full, ..make_view(raster) };
        let mut draw = |indices: std::ops::Range<usize>| {
            fixture.instances = vec![Instance::new(
                indices.map(|index| fixture.make_part(quarter(index), make_matt_material([0.5; 3]))).collect(),
            )];
            let depth = fixture.draw(&view).depth;
            (0..fixture.device.gpu().frames_in_flight())
                .for_each(|_| fixture.device.run(|_| cowlick::Result::<()>::Ok(())).unwrap());
            (depth, fixture.device.gpu().times().passes.iter().filter(|pass| pass.0 == "select").count())
        };
        let (combined, phase_count) = draw(0..4);
        let separate = [0, 1, 2, 3].map(|index| draw(index..index + 1));
        assert_eq!((phase_count, separate[0].1), (2, 1));
        // Depth is reversed, so the nearest is the greatest.
        let nearest = |pixel: usize| separate.iter().map(|(depth, _)| depth[pixel]).fold(0.0, f32::max);
        assert!(combined.iter().filter(|depth| **depth > 0.0).count() > 20_000);
        let changed = (0..combined.len()).filter(|&pixel| combined[pixel] != nearest(pixel)).count();
        // A ribbon rotates slightly at the rung where it is cut off.
        assert!(changed <= if raster == Raster::Mesh { 20 } else { 0 }, "{raster:?}: {changed}");
    }
}

#[test]
fn one_instance_occludes_another_only_where_they_overlap() {
    let mut fixture = DrawFixture::new();
    for width in [0.25 * PIXEL_SIZE, 1.5 * PIXEL_SIZE] {
        let [front, back] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
            .map(|colour| fixture.make_part(make_sheet(4000, width), make_matt_material(colour)));
        let mut back = Instance::new(vec![back]);
        back.transform.translation = DVec3::new(0.015, 0.0, -0.1);
        fixture.instances = vec![back];
        let without_occluder = RASTERS.map(|raster| fixture.draw(&make_view(raster)));
        fixture.instances.push(Instance::new(vec![front]));
        for (raster, without_occluder) in RASTERS.into_iter().zip(without_occluder) {
            let image = fixture.draw(&make_view(raster));
            let both = image.colour[image.get_centre_index() + 7];
            let beside = image.get_centre_index() + 17;
            assert!(both.x > 0.1 && both.y < 0.02 * both.x, "{raster:?}, {width}: {both}");
            assert!(without_occluder.colour[beside].y > 0.1);
            assert_relative_error(image.colour[beside].y, without_occluder.colour[beside].y, 0.02, (raster, width));
        }
    }
}

#[test]
fn hair_denser_than_its_grid_resolves_occludes_what_is_behind_it() {
    let mut fixture = DrawFixture::new();
    let mut back = make_sheet(4000, 0.25 * PIXEL_SIZE);
    back.points.iter_mut().for_each(|point| point.z -= 0.05);
    let (front, back) = (
        fixture.make_part(make_sheet(4000, 0.25 * PIXEL_SIZE), make_matt_material([1.0, 0.0, 0.0])),
        fixture.make_part(back, make_matt_material([0.0, 1.0, 0.0])),
    );
    fixture.instances = vec![Instance::new(vec![front, back])];
    for detail in [Detail::Auto, Detail::Full] {
        let image = fixture.draw(&View { detail, ..make_view(Raster::Compute) });
        let colour = image.colour[image.get_centre_index()];
        assert!(colour.x > 0.1 && colour.y < 0.02 * colour.x, "{detail:?}: {colour}");
    }
}

#[test]
fn intersecting_instances_are_ordered_by_depth() {
    let mut fixture = DrawFixture::new();
    let slanted = |angle: f32, colour| {
        let mut sheet = make_sheet(4000, 0.25 * PIXEL_SIZE);
        sheet
            .points
            .iter_mut()
            .for_each(|point| *point = Quat::from_rotation_y(angle) * (*point * Vec3::new(2.0, 1.0, 1.0)));
        Instance::new(vec![fixture.make_part(sheet, make_matt_material(colour))])
    };
    fixture.instances = vec![slanted(0.6, [1.0, 0.0, 0.0]), slanted(-0.6, [0.0, 1.0, 0.0])];
    for raster in RASTERS {
        let image = fixture.draw(&make_view(raster));
        let [left, right] =
            [image.get_centre_index() - 10, image.get_centre_index() + 10].map(|pixel| image.colour[pixel]);
        assert!(left.y < 0.05 * left.x && right.x < 0.05 * right.y, "{raster:?}: {left}, {right}");
    }
}

#[test]
fn an_opaque_strand_is_the_same_in_any_occlusion_phase() {
    let mut fixture = DrawFixture::new();
    fixture.set_strands(make_clump(12_000, 0.3 * PIXEL_SIZE));
    fixture.writes_all_outputs = true;
    let view = View { opaque: true, camera: make_camera_at(DVec3::Z * 2.0), ..make_view(Raster::Compute) };
    let one_phase = fixture.draw(&view).depth;
    let mut behind =
        Instance::new(vec![fixture.make_part(make_clump(12_000, 0.3 * PIXEL_SIZE), make_matt_material([0.5; 3]))]);
    behind.transform.translation.z = -1.0;
    fixture.instances.push(behind);
    let two_phases = fixture.draw(&view).depth;
    let changed = one_phase.iter().zip(two_phases).filter(|(one, two)| **one > 0.0 && **one != *two);
    assert_eq!(changed.count(), 0);
}

#[test]
fn layers_one_millimetre_apart_are_ordered_whatever_else_the_instance_holds() {
    let mut fixture = DrawFixture::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut make_layer = |z: f32, half_length: f32, count: usize| {
        let make_strand = |_| {
            let [x, z] = [0.04 * rng.f32() - 0.02, z - 0.001 * rng.f32()];
            make_line(Vec3::new(x, half_length, z), Vec3::new(x, -half_length, z), 3)
        };
        make_strands((0..count).map(make_strand), 0.05 * PIXEL_SIZE)
    };
    let layers = [make_layer(0.001, 0.03, 1200), make_layer(-0.001, 0.03, 4000), make_layer(-0.05, 0.5, 50)];
    let colours = [Vec3::X, Vec3::Y, Vec3::Z];
    let mut parts = layers
        .into_iter()
        .zip(colours)
        .map(|(layer, colour)| fixture.make_part(layer, make_matt_material(colour.into())));
    let front = parts.next().unwrap();
    let others: Vec<_> = parts.collect();
    let sum_red = |image: &RenderedImage| image.colour.iter().map(|pixel| pixel.x).sum::<f32>();
    fixture.instances = vec![Instance::new(vec![front])];
    let expected = RASTERS.map(|raster| sum_red(&fixture.draw(&make_view(raster))));
    fixture.instances[0].parts.extend(others);
    for (raster, expected) in RASTERS.into_iter().zip(expected) {
        // With no order, the front layer would keep only 30% of its light.
        assert_relative_error(sum_red(&fixture.draw(&make_view(raster))), expected, 0.15, raster);
    }
}
