//! Roots on a mesh that is skinned, morphed or deformed by the host.

use cowlick::glam::{Affine3A, DAffine3, DQuat, DVec3};
use cowlick::groom::{Skin, TriangleBvh};
use cowlick::{Collider, HostVertices, Pose, Solver, Surface};

use super::head::skin_mesh;
use super::*;

/// A horizontal sheet 0.2 m square, whose weights blend between two joints along x, with a sinusoidal morph target.
fn make_sheet() -> Mesh {
    let positions: Vec<Vec3> = (0..81).map(|i| Vec3::new((i % 9) as f32, 0.0, (i / 9) as f32) * 0.025).collect();
    let corners = (0..72).filter(|i| i % 9 < 8);
    let skin = |p: &Vec3| Skin { joints: [0, 1, 0, 0], weights: [1.0 - 5.0 * p.x, 5.0 * p.x, 0.0, 0.0] };
    Mesh {
        triangles: corners.flat_map(|i| [[i, i + 9, i + 1], [i + 1, i + 9, i + 10]]).collect(),
        skin: Some(positions.iter().map(skin).collect()),
        morphs: vec![positions.iter().map(|p| Vec3::Y * 0.02 * (30.0 * p.z).sin()).collect()],
        positions,
        ..Mesh::default()
    }
}

fn make_bristles() -> Polylines {
    let root = |i: u32| Vec3::new(0.2 * (i as f32 * 0.618).fract(), 0.0, 0.2 * (i as f32 + 0.5) / 400.0);
    (0..400).map(|i| sample_curve(4, |t| root(i) + Vec3::Y * 0.01 * t)).collect()
}

fn make_pose(weight: f32) -> Pose {
    let joints = vec![Affine3A::from_rotation_x(0.3 * weight), Affine3A::from_rotation_z(0.9 * weight)];
    Pose { joints, morph_weights: vec![weight], vertices: None }
}

fn add_sheet(fixture: &mut Fixture, solver: Solver, guide_ratio: u32) {
    let mesh = Arc::new(make_sheet());
    let physics = Physics { solver, guide_ratio, segments: 4, ..Physics::default() };
    let mut instance = Instance::new(vec![fixture.make_part(make_strands(&make_bristles()), Some(&mesh), physics)]);
    instance.surface = Some(Arc::new(Surface::new(fixture.device.gpu(), mesh, None).unwrap()));
    fixture.instances.push(instance);
}

/// The maximum distance of a root from its surface point on `mesh`.
fn compute_root_error(polylines: &[Vec<Vec3>], mesh: &Mesh) -> f32 {
    let bvh = TriangleBvh::new(&make_sheet());
    let compute_error = |(current, rest): (&Vec<Vec3>, Vec<Vec3>)| {
        let nearest = bvh.find_nearest(rest[0]);
        let corners = mesh.corners(nearest.triangle as usize).into_iter().zip(nearest.barycentrics.to_array());
        current[0].distance(corners.map(|(corner, weight)| corner * weight).sum())
    };
    polylines.iter().zip(make_bristles()).map(compute_error).fold(0.0, f32::max)
}

#[test]
fn roots_follow_skin_and_morphs_exactly() {
    let mut fixture = Fixture::new();
    for (solver, ratio) in [(Solver::Rod, 1), (Solver::Rod, 10), (Solver::Verlet, 10), (Solver::None, 40)] {
        add_sheet(&mut fixture, solver, ratio);
    }
    let scale = DVec3::new(-1.5, 1.5, 1.5);
    let transform = DAffine3::from_scale_rotation_translation(scale, DQuat::from_rotation_y(1.0), DVec3::X * 1e4);
    let mut max_error = 0.0f32;
    let mut mesh = make_sheet();
    for frame in 0..=20 {
        let pose = make_pose(frame as f32 / 20.0);
        for instance in &mut fixture.instances {
            instance.pose = pose.clone();
            instance.transform = transform;
        }
        fixture.step(1.0 / 47.0);
        mesh = skin_mesh(&make_sheet(), &pose);
        mesh.positions.iter_mut().for_each(|p| *p = transform.transform_vector3(p.as_dvec3()).as_vec3());
        max_error = (0..4)
            .map(|instance| compute_root_error(&fixture.read_polylines(instance), &mesh))
            .fold(max_error, f32::max);
    }
    assert_at_most("distance of a root from its surface point", max_error, 1e-5);

    let bvh = TriangleBvh::new(&make_sheet());
    let compute_angle = |(current, rest): (&Vec<Vec3>, Vec<Vec3>)| {
        let [a, b, c] = mesh.corners(bvh.find_nearest(rest[0]).triangle as usize);
        (current[4] - current[0]).angle_between((c - a).cross(b - a))
    };
    assert_at_most(
        "angle to the skin's normal",
        fixture.read_polylines(0).iter().zip(make_bristles()).map(compute_angle).fold(0.0, f32::max),
        0.02,
    );
    let (centre, radius) = fixture.instances[0].bounding_sphere();
    let centre = (centre - transform.translation).as_vec3();
    assert!(fixture.read_polylines(0).concat().iter().all(|point| point.distance(centre) <= radius));
}

#[test]
fn roots_follow_host_vertices() {
    let mut fixture = Fixture::new();
    add_sheet(&mut fixture, Solver::Rod, 10);
    add_sheet(&mut fixture, Solver::Rod, 10);
    fixture.step(FRAME_SECONDS);
    let mesh = skin_mesh(&make_sheet(), &make_pose(0.2));
    let padded: Vec<[f32; 5]> = mesh.positions.iter().map(|p| [p.x, p.y, p.z, 7.0, 7.0]).collect();
    let buffer = fixture.device.gpu().buffer_from("host", &padded).unwrap();
    // SAFETY: `buffer` holds a position per vertex, is never written, and outlives the step.
    fixture.instances[0].pose.vertices = Some(unsafe { HostVertices::new(buffer.address(), 20) }.unwrap());
    fixture.step(FRAME_SECONDS);
    assert_at_most(
        "distance of a root from its surface point",
        compute_root_error(&fixture.read_polylines(0), &mesh),
        1e-5,
    );

    // One instance's posed surface is valid as another's host vertices.
    let positions = fixture.instances[0].posed().unwrap().positions;
    fixture.instances.swap_remove(1);
    let source_instances = std::mem::take(&mut fixture.instances);
    add_sheet(&mut fixture, Solver::None, 10);
    // SAFETY: `source_instances` keeps the posed copy of the same mesh alive, and is not simulated again.
    fixture.instances[0].pose.vertices = Some(unsafe { HostVertices::new(positions, 12) }.unwrap());
    fixture.step(FRAME_SECONDS);
    assert_at_most("distance from the posed surface", compute_root_error(&fixture.read_polylines(0), &mesh), 1e-5);
    drop(source_instances);
}

#[test]
fn invalid_input_is_rejected_without_losing_state() {
    let mut fixture = Fixture::new();
    add_sheet(&mut fixture, Solver::Rod, 10);
    type Fault = fn(&mut Instance);
    let faults: [(Fault, &str); 9] = [
        (|instance| instance.pose.joints.truncate(1), "1 joints"),
        (|instance| instance.pose.joints[1].translation.x = f32::NAN, "Pose::joints[1] must be finite"),
        (|instance| instance.pose.morph_weights[0] = f32::NAN, "Pose::morph_weights[0] must be finite"),
        (|instance| instance.style_gravity = Some(Vec3::NAN), "Instance::style_gravity must be finite"),
        (|instance| instance.pixels_per_metre = f32::NAN, "Instance::pixels_per_metre must not be NaN"),
        (|instance| instance.pose.morph_weights.push(1.0), "Pose::morph_weights has 2 weights"),
        (|instance| instance.colliders.push(Collider::sphere(Vec3::ZERO, -1.0)), "radius > 0"),
        (|instance| instance.colliders = vec![Collider::sphere(Vec3::Y, 0.1); 300], "at most 254 shapes, got 300"),
        (|instance| instance.parts[0].physics.drag = -1.0, "drag"),
    ];
    for (fault, expected) in faults {
        let instance = &mut fixture.instances[0];
        instance.pose = make_pose(0.5);
        instance.colliders.clear();
        instance.style_gravity = None;
        instance.pixels_per_metre = f32::INFINITY;
        instance.parts[0].physics.drag = 2.0;
        fixture.step(FRAME_SECONDS);
        assert!(compute_root_error(&fixture.read_polylines(0), &skin_mesh(&make_sheet(), &make_pose(0.5))) < 1e-5);
        fault(&mut fixture.instances[0]);
        let message = fixture.try_step(FRAME_SECONDS).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(fixture.try_step(f32::NAN).unwrap_err().to_string().contains("seconds must be finite and >= 0"));
}
