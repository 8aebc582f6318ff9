//! Loading a scene as an engine or the viewer does.

use std::sync::Arc;

use cowlick::gpu::Headless;
use cowlick::scene::{Assets, Scene, SceneFile};
use cowlick::{Groom, MaterialPreset};
use glam::{DVec3, Vec3};

use super::{HEAD_SCENE, TestDirectory};

fn get_groom(scene: &Scene, index: usize) -> Arc<Groom> {
    scene.instances[0].parts[index].groom.clone()
}

#[test]
fn reloading_rebuilds_only_the_affected_assets() {
    let device = Headless::new(true).unwrap();
    let directory = TestDirectory::new();
    directory.write_groom("a.hair", 0.05);
    let path = directory.write("a.toml", format!("{HEAD_SCENE}\n[[groom]]\nfile = 'a.hair'"));
    let mut scene = Scene::open(device.gpu(), &path).unwrap();
    assert_eq!(scene.assets().list_source_files(), [path, directory.get_path("a.hair")]);
    let apply_edit = |scene: &mut Scene, change: fn(&mut SceneFile)| {
        let mut file = scene.file().clone();
        let before = [get_groom(scene, 0), get_groom(scene, 1)];
        change(&mut file);
        scene.replace_assets(Assets::load(device.gpu(), file, Some(scene.assets())).unwrap());
        [0, 1].map(|index| match (get_groom(scene, index), &before[index]) {
            (new, old) if Arc::ptr_eq(&new, old) => "reused",
            (new, old) if Arc::ptr_eq(new.layout(), old.layout()) => "restyled",
            _ => "rebuilt",
        })
    };

    scene.instances[0].transform.translation = DVec3::X;
    assert_eq!(
        apply_edit(&mut scene, |file| file.grooms[0].material = MaterialPreset::Red.into()),
        ["reused", "reused"]
    );
    assert_eq!(scene.instances[0].parts[0].material, MaterialPreset::Red.into());
    assert_eq!(apply_edit(&mut scene, |file| file.grooms[0].style.seed = 5), ["restyled", "reused"]);
    assert_eq!(apply_edit(&mut scene, |file| file.grooms[1].physics.guide_ratio = 2), ["reused", "rebuilt"]);
    assert_eq!(scene.instances[0].transform.translation, DVec3::X);

    assert!(!scene.assets().is_stale());
    let mut strands = directory.write_groom("a.hair", 0.05);
    strands.push([Vec3::ZERO, Vec3::NEG_Y * 0.01]);
    strands.widths = None;
    cowlick::groom::write(directory.get_path("a.hair"), &strands).unwrap();
    assert!(scene.assets().is_stale());
    assert_eq!(apply_edit(&mut scene, |_| {}), ["reused", "rebuilt"]);
    assert_eq!(get_groom(&scene, 1).strand_count(), 21);
}

#[test]
fn copies_share_strands_and_differ_in_transform_phase_and_material() {
    let device = Headless::new(true).unwrap();
    let text = format!(
        "{HEAD_SCENE}\n[[copy]]\n[[copy]]\nposition = [1, 0, 0]\nturn_degrees = 90\nphase = 0.25\nmaterial.preset = 'red'"
    );
    let mut scene = Scene::new(Assets::load(device.gpu(), SceneFile::parse(&text, "a.toml").unwrap(), None).unwrap());
    let [first, second] = &scene.instances[..] else { panic!("expected two instances") };
    assert!(Arc::ptr_eq(&first.parts[0].groom, &second.parts[0].groom));
    assert!(second.transform.transform_point3(DVec3::Z).abs_diff_eq(2.0 * DVec3::X, 1e-12));
    assert_eq!([first, second].map(|copy| copy.parts[0].material.preset), [None, Some(MaterialPreset::Red)]);
    let advanced_joints = second.pose.joints.clone();
    assert_ne!(first.pose.joints, advanced_joints);
    scene.pose(0.25);
    assert_eq!(scene.instances[0].pose.joints, advanced_joints);
}

#[test]
fn phase_is_an_animation_time_independent_of_speed() {
    let device = Headless::new(true).unwrap();
    let evaluate_joints = |speed: f32, phase: f32, seconds: f64| {
        let character = format!("built_in = 'sphere', animations = ['turn'], speed = {speed}");
        let file = SceneFile::parse(&format!("character = {{ {character} }}\n[[copy]]\nphase = {phase}"), "a.toml");
        let mut scene = Scene::new(Assets::load(device.gpu(), file.unwrap(), None).unwrap());
        scene.pose(seconds);
        scene.instances.remove(0).pose.joints
    };
    let expected = evaluate_joints(1.0, 0.0, 0.75);
    assert_ne!(evaluate_joints(1.0, 0.0, 0.0), expected);
    assert_eq!(evaluate_joints(0.0, 0.75, 9.0), expected);
    assert_eq!(evaluate_joints(2.0, 0.25, 0.25), expected);
}

#[test]
fn capsules_are_fitted_only_when_none_are_given() {
    let device = Headless::new(true).unwrap();
    let load_colliders = |extra_keys: &str| {
        let file = SceneFile::parse(&format!("[character]\ncollision = 'capsules'\n{extra_keys}"), "a.toml").unwrap();
        Scene::new(Assets::load(device.gpu(), file, None).unwrap()).instances.remove(0).colliders
    };
    let fitted_count = load_colliders("").len();
    assert!(fitted_count >= 3, "one for the chest, the neck and the head");
    assert_eq!(load_colliders("[[collider]]\npins = true").len(), fitted_count + 1);
    let [explicit] = load_colliders("[[collider]]\njoint = 'head'\nradius = 0.07")[..] else {
        panic!("expected one collider")
    };
    assert!(explicit.joint.is_some() && explicit.radius == 0.07);
}

#[test]
fn a_groom_in_other_units_produces_a_warning() {
    let device = Headless::new(true).unwrap();
    let directory = TestDirectory::new();
    directory.write_groom("a.hair", 20.0);
    let load_diagnostics = |extra_keys: &str| {
        let path = directory.write("a.toml", format!("[[groom]]\nfile = 'a.hair'\n{extra_keys}"));
        Scene::open(device.gpu(), path).unwrap().assets().diagnostics().concat()
    };
    assert!(load_diagnostics("").ends_with("its roots spread over 20 m; check its `scale` and `up`"));
    assert!(load_diagnostics("[character]").contains("m from the character"));
    assert_eq!(load_diagnostics("scale = 0.01"), "");
    assert_eq!(load_diagnostics("scale = 1e-4\noffset = [0, 0.1, 0]\n[character]\nbuilt_in = 'sphere'"), "");
}

#[test]
fn a_character_in_other_units_produces_a_warning_with_the_hair_length() {
    let device = Headless::new(true).unwrap();
    let directory = TestDirectory::new();
    directory.write("a.obj", "v 0 0 0\nv 150 0 0\nv 0 150 0\nf 1 2 3");
    directory.write_groom("a.hair", 0.2);
    let load_diagnostics = |extra_keys: &str| {
        let path = directory.write("a.toml", format!("[character]\nfile = 'a.obj'\n{extra_keys}"));
        Scene::open(device.gpu(), path).unwrap().assets().diagnostics().to_vec()
    };
    for (groom, length) in [("growth.strands = 9", 0.25), ("file = 'a.hair'\noffset = [0, 0, 90]", 0.2)] {
        let [diagnostic] = &load_diagnostics(&format!("[[groom]]\n{groom}"))[..] else {
            panic!("expected one diagnostic")
        };
        assert!(
            diagnostic.contains(&format!("character is 150.000 m across and its hair is {length:.3} m long")),
            "{diagnostic}"
        );
    }
    assert!(load_diagnostics("scale = 0.01\n[[groom]]\ngrowth.strands = 9").is_empty());
}

#[test]
fn a_pin_moves_with_the_skin_nearest_to_it_unless_it_names_a_joint() {
    let device = Headless::new(true).unwrap();
    let text = "character = {}\ncollider = [
        { pins = true, centre = [0.08, 0.03, 0] },
        { pins = true, centre = [0, -0.3, -0.12] },
        { pins = true, centre = [0.08, 0.03, 0], joint = 'neck' },
        { centre = [0.08, 0.03, 0] }]";
    let scene = Scene::new(Assets::load(device.gpu(), SceneFile::parse(text, "a.toml").unwrap(), None).unwrap());
    let joints = &scene.assets().character().unwrap().joints;
    let names = scene.instances[0].colliders.iter().map(|collider| Some(&*joints[collider.joint?].name));
    assert_eq!(Vec::from_iter(names), [Some("head"), Some("chest"), Some("neck"), None]);
}

#[test]
fn framing_bounds_match_the_grown_hair() {
    let device = Headless::new(true).unwrap();
    let directory = TestDirectory::new();
    for name in SceneFile::built_in_names() {
        let mut file = SceneFile::open(name).unwrap();
        file.grooms.truncate(1);
        file.grooms[0].growth.strands = 1000;
        file.grooms[0].physics.pre_roll = 0.0;
        file.grooms[0].style.flyaways.share = 0.0;
        if let Some(character) = &mut file.character {
            character.visible = false;
            character.animations.clear();
        }
        file.save(directory.get_path("a.toml")).unwrap();
        directory.run("simulate a.toml -o a.hair");
        let (min, max) = cowlick::groom::read(directory.get_path("a.hair")).unwrap().strands.bounds().unwrap();
        let bounds = Assets::load(device.gpu(), file, None).unwrap().bounds().map(|corner| corner.as_vec3());
        let error = (bounds[0] - min).abs().max((bounds[1] - max).abs()).max_element() / (max - min).max_element();
        println!("{name}: the error of the bounds is {error:.3} of the hair's size");
        assert!(error < 0.12, "{name}: expected {min} to {max}, got {bounds:?}");
    }
}

#[test]
fn a_character_file_provides_its_base_colour_texture_as_a_map() {
    let device = Headless::new(true).unwrap();
    let directory = TestDirectory::new();
    image::RgbImage::from_pixel(2, 2, [255, 0, 255].into()).save(directory.get_path("coat.png")).unwrap();
    directory.write("a.mtl", "newmtl coat\nmap_Kd coat.png");
    directory.write(
        "a.obj",
        "mtllib a.mtl\nusemtl coat\nv 0 0 0\nv .1 0 0\nv 0 .1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3",
    );
    let text = "character.file = 'a.obj'\n[[groom]]\ngrowth = { strands = 9, maps.colour.file = 'a.obj' }";
    let scene = Scene::open(device.gpu(), directory.write("a.toml", text)).unwrap();
    assert!(
        get_groom(&scene, 0)
            .layout()
            .roots()
            .iter()
            .all(|root| root.colour.abs_diff_eq(Vec3::new(1.0, 0.0, 1.0), 1e-5))
    );
    assert!(scene.assets().list_source_files().contains(&directory.get_path("coat.png")));
}

#[test]
fn load_errors_have_line_numbers() {
    let device = Headless::new(true).unwrap();
    let directory = TestDirectory::new();
    directory.write_groom("a.hair", 0.2);
    directory.write("bad.hair", "not hair");
    directory.write("bad.png", "not an image");
    for (text, message) in [
        (
            "[character]\n\nanimations = ['dance']",
            "3: character.animations: the character has no animation named \"dance\"",
        ),
        (
            "[character]\n[[collider]]\njoint = 'tail'",
            "3: collider[0].joint: the character has no joint named \"tail\"",
        ),
        ("\n[[groom]]", "2: groom[0]: needs a `file`, or a [character] to grow on"),
        ("[[groom]]\nfile = 'a.hair'\n[[groom]]\nfile = 'bad.hair'", "4: groom[1].file: "),
        ("[[groom]]\nfile = 'a.hair'\nstyle.shape.length = 1", "3: groom[0].style.shape: has no effect here"),
        (
            "[character]\n[[groom]]\ngrowth.maps.density.attribute = 'scalp'\ngrowth.maps.length.file = 'bad.png'",
            "4: groom[0].growth.maps.length.file: cannot read ",
        ),
        (
            "[character]\n[[groom]]\nname = 'Fringe'\ngrowth.seed = 1\ngrowth.maps.comb.attribute = 'sclap'",
            "5: groom[0].growth.maps.comb.attribute of \"Fringe\": the mesh has no attribute `sclap`",
        ),
        (
            "[character]\n[[groom]]\ngrowth.seed = 1\ngrowth.maps.width.channel = 'red'",
            "4: groom[0].growth.maps.width: needs either `file` or `attribute`",
        ),
        ("[environment]\nfile = 'bad.png'", "2: environment.file: cannot read "),
        ("[[light]]\ntoward = [0, 0, 0]", "2: light[0].toward: must be a non-zero vector, not [0.0, 0.0, 0.0]"),
        (
            "[camera]\neye = [1, 1, 1]\ntarget = [1, 1, 1]",
            "2: camera.eye: must differ from `target`, but both are [1.0, 1.0, 1.0]",
        ),
    ] {
        let path = directory.write("a.toml", text);
        let error = Scene::open(device.gpu(), &path).err().expect(text).to_string();
        assert!(error.starts_with(&format!("{}:{message}", path.display())), "{error}");
    }
}

#[test]
fn diagnostics_include_migration_warnings() {
    let device = Headless::new(true).unwrap();
    let file = SceneFile::parse(&format!("{HEAD_SCENE}material.lobe_axis = 'mitsuba-linear-curve'"), "a.toml").unwrap();
    let assets = Assets::load(device.gpu(), file, None).unwrap();
    let [diagnostic] = assets.diagnostics() else { panic!("expected one diagnostic") };
    assert!(diagnostic.contains("groom[0].material.lobe_axis"), "{diagnostic}");
}

#[test]
fn oversized_grooms_are_rejected_before_growth() {
    let device = Headless::new(true).unwrap();
    let directory = TestDirectory::new();
    let max_size_groom = "[[groom]]\ngrowth.strands = 16000000\n";
    for (grooms, message) in [
        (
            format!("{max_size_groom}style.shape.segments = 255"),
            "a.toml:4: groom[0].style: 16000000 strands of 256 points",
        ),
        (
            format!("{max_size_groom}style.curl = {{ radius = 0.002, period = 0.002 }}"),
            "a.toml:4: groom[0].style: 16000000",
        ),
        (max_size_groom.repeat(3), "a.toml:2: groom: `growth.strands` and `fill` total 48000000 strands"),
    ] {
        let path = directory.write("a.toml", format!("character.built_in = 'sphere'\n{grooms}"));
        let error = Scene::open(device.gpu(), path).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
