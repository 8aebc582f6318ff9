//! Reading and writing scene files. None of this needs a GPU.

use cowlick::scene::{CharacterSettings, GroomSettings, LightKind, MaterialOverrides, SceneFile};
use cowlick::{Material, MaterialPreset, Physics, PhysicsPreset, Solver};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::TestDirectory;

fn parse_scene(text: &str) -> SceneFile {
    SceneFile::parse(text, "scene.toml").unwrap()
}

#[test]
fn an_empty_scene_has_only_defaults() {
    let scene = parse_scene("");
    assert_eq!(scene.world.gravity, [0.0, -9.81, 0.0]);
    assert!(scene.world.wind.is_empty() && scene.character.is_none() && scene.colliders.is_empty());
    assert!(scene.has_studio_rig());
    assert!(!parse_scene("[environment]").has_studio_rig() && !parse_scene("[[light]]").has_studio_rig());
    assert_eq!(parse_scene("[[light]]").lights[0].kind, LightKind::Sun);
}

#[test]
fn encoding_and_path_variants_parse_identically() {
    let directory = TestDirectory::new();
    directory.write_groom("mes cheveux/髪 1.HAIR", 0.2);
    let clean = "[camera]\neye = [0.0, 1.0, 2.0]\n\n[[groom]]\nfile = 'mes cheveux/髪 1.HAIR'\nfill = 1000\n";
    let expected = SceneFile::open(directory.write("clean.toml", clean)).unwrap();
    assert_eq!(expected.grooms[0].file, Some(directory.get_path("mes cheveux/髪 1.HAIR")));
    for (name, text) in [
        ("crlf.toml", clean.replace('\n', "\r\n")),
        ("bom.toml", format!("\u{feff}{clean}")),
        ("UPPER CASE.TOML", clean.into()),
        ("integers.toml", clean.replace(".0", "")),
        ("exponent.toml", clean.replace("1000", "1e3")),
        ("backslash.toml", clean.replace('/', "\\")),
        ("below/it.toml", clean.replace("'mes", "'../mes")),
    ] {
        assert_eq!(SceneFile::open(directory.write(name, text)).unwrap(), expected, "{name}");
    }
}

#[test]
fn errors_give_the_line_key_and_valid_values() {
    for (text, message) in [
        ("[camera]\n\nfov_y_degree = 3", "3: camera.fov_y_degree: no such key; did you mean `fov_y_degrees`?"),
        ("[camera]\r\nzoom = 3", "2: camera.zoom: no such key; use eye, fov_y_degrees or target"),
        ("\u{feff}[[lights]]", "1: lights: no such key; did you mean `light`?"),
        (
            "[[groom]]\nmelanin = 1",
            "2: groom[0].melanin: no such key here; it belongs in another table: `material.melanin`",
        ),
        (
            "[material]",
            "1: material: no such key here; it belongs in another table: `groom.material` or `copy.material`",
        ),
        (
            "[[groom]]\ncurl.radius = 0.01",
            "2: groom[0].curl: no such key here; it belongs in another table: `style.curl`",
        ),
        (
            "[[groom]]\nmaterial.roughness = 1",
            "2: groom[0].material.roughness: no such key; did you mean `azimuthal_roughness` or `longitudinal_roughness`?",
        ),
        (
            "[[groom]]\nphysics.stiffness = 1",
            "2: groom[0].physics.stiffness: no such key; did you mean `tip_stiffness` or `root_stiffness`?",
        ),
        ("[character]\nup = 'Z'", "2: character.up: must be \"y\" or \"z\", not \"Z\"; did you mean \"z\"?"),
        ("[[groom]]\nmaterial.redness = 1", "2: groom[0].material.redness: has no effect here; it requires melanin"),
        ("[camera]\nfov_y_degrees = 200", "2: camera.fov_y_degrees: must be a number from 0.1 to 170, not 200"),
        ("[camera]\nfov_y_degrees = '30'", "2: camera.fov_y_degrees: must be a number from 0.1 to 170, not \"30\""),
        (
            "[world]\ngravity = [\n0,\nnan,\n0]",
            "4: world.gravity[1]: must be a number from -1000 to 1000, not infinite or NaN",
        ),
        (
            "[[groom]]\nstyle.width = inf",
            "2: groom[0].style.width: must be a number from 1e-6 to 0.1, not infinite or NaN",
        ),
        (
            "[[light]]\ncolour = [1, 1]",
            "2: light[0].colour: must be a list of 3, each a number from 0 to 1, not a list of 2",
        ),
        (
            "[[light]]\n[[light]]\nkind = 'area'",
            "3: light[1].kind: must be \"sun\", \"point\" or \"spot\", not \"area\"",
        ),
        ("[[groom]]\nphysics.segments = 2.5", "2: groom[0].physics.segments: must be an integer from 2 to 64, not 2.5"),
        (
            "[[groom]]\nname = 'Bun'\n[[groom]]\nphysics.segments = 100\nname = 'Fringe'",
            "4: groom[1].physics.segments of \"Fringe\": must be an integer from 2 to 64, not 100",
        ),
        ("[[groom]]\nfile = ''", "2: groom[0].file: is empty; give the path of a file"),
        ("\n[groom]", "2: groom: there can be several, so its header takes [[double brackets]]"),
        ("[[camera]]", "1: camera: there can be only one, so its header takes [single brackets]"),
        (
            "[[light]]\nintensity = 2",
            "2: light[0].intensity: has no effect here; it requires kind = \"point\" or \"spot\"",
        ),
        ("[[groom]]\nscale = 0.01", "2: groom[0].scale: has no effect here; it requires file"),
        (
            "[[groom]]\n[groom.material]\nmelanin = 1\ncolour = [1, 1, 1]",
            "3: groom[0].material.melanin: cannot be given together with `colour`; remove one of them",
        ),
    ] {
        assert_eq!(SceneFile::parse(text, "a.toml").unwrap_err().to_string(), format!("a.toml:{message}"));
    }
    for (text, start, end) in [
        (
            "[[groom]]\nfile = 'lost.abc'",
            "2: groom[0].file: cannot open lost.abc",
            "paths are relative to the scene file",
        ),
        ("[[groom]]\nmaterial.preset = 'blonde'", "2: ", "did you mean \"blond\" or \"study-blonde\"?"),
        ("[[groom]]\nmaterial = 'blond'", "2: ", "did you mean { preset = \"blond\" }?"),
        ("[[groom]]\ngrowth.maps.length = 'a.png'", "2: ", "did you mean { file = \"a.png\" }?"),
        ("[[groom]]\ngrowth.maps.length = 'scalp'", "2: ", "did you mean { attribute = \"scalp\" }?"),
        ("character = 'bust'", "1: ", "did you mean { built_in = \"bust\" }?"),
        (r#"character.file = "..\g\a.glb""#, "1: a backslash", r#"single quotes, in `character.file = "..\g\a.glb"`"#),
        (r#"character.file = "C:\Users\a.glb""#, "1: a backslash", r#"a.glb"`"#),
        (r#"character.file = "new\tail.glb""#, "1: character.file: cannot open", "with / or in single quotes"),
        ("[camera]\neye = [0, 1, 2]\neye = [0, 0, 1]", "3: duplicate key", "in `eye = [0, 0, 1]`"),
        ("[camera]\nfov_y_degrees =\u{a0}30", "2: ", "in `fov_y_degrees =\\u{a0}30`"),
        ("\n[character]\nbuilt_in = bust", "3: ", "in `built_in = bust`"),
        (&"[[light]]\n".repeat(9), "1: light: must be a list of at most 8", "not a list of 9"),
        (&format!("a = {}", "[".repeat(100_000)), "1: ", "[[[`"),
    ] {
        let message = SceneFile::parse(text, "a.toml").unwrap_err().to_string();
        assert!(message.starts_with(&format!("a.toml:{start}")) && message.ends_with(end), "{message}");
    }
}

#[test]
fn oversized_misencoded_and_unknown_inputs_are_rejected() {
    let directory = TestDirectory::new();
    let get_error_message = |path| SceneFile::open(path).unwrap_err().to_string();
    assert!(get_error_message(directory.write("big.toml", "#".repeat(5 << 20))).ends_with("at most 4 MiB"));
    assert!(get_error_message(directory.write("utf16.toml", [0xff, 0xfe, b'#', 0])).ends_with("saved as UTF-8 text"));
    let latin = get_error_message(directory.write("latin.toml", b"[[groom]]\n\nname = 'caf\xe9'"));
    assert!(latin.ends_with("latin.toml:3: a scene file must be saved as UTF-8 text"), "{latin}");
    assert!(get_error_message("wavey".into()).contains("the built-in scenes are default, "));
}

#[test]
fn an_omitted_guide_ratio_depends_on_the_strand_count() {
    let get_ratio =
        |keys: &str| parse_scene(&format!("[[groom]]\n{keys}")).grooms[0].physics.guides().resolve_ratio(600);
    let keys = ["", "physics.drag = 3", "physics.preset = 'fur'", "physics.guide_ratio = 10"];
    assert_eq!(keys.map(get_ratio), [1, 1, 1, 10]);
}

#[test]
fn keys_override_their_preset_in_any_order() {
    let parse_groom = |keys: &str| parse_scene(&format!("[[groom]]\n{keys}")).grooms.remove(0);
    let blond = Material::from(MaterialPreset::Blond);
    assert_eq!(parse_groom("material.preset = 'blond'").material, blond);
    assert_eq!(
        parse_groom("material = { wetness = 1, preset = 'blond' }").material,
        Material { wetness: 1.0, ..blond }
    );
    assert_eq!(
        parse_groom("physics = { preset = 'wet', drag = 9 }").physics,
        Physics { drag: 9.0, ..PhysicsPreset::Wet.into() }
    );

    let dyed = parse_groom("material = { preset = 'blond', absorption = [1, 2, 3] }").material;
    assert_eq!((dyed.absorption, dyed.melanin, dyed.colour), (Some([1.0, 2.0, 3.0]), None, None));
}

#[test]
fn copy_keys_override_the_groom_material_or_their_own_preset() {
    let directory = TestDirectory::new();
    let base = Material { melanin: Some(0.4), grey_share: 0.3, variation: 0.5, ..Material::default() };
    let groom = "[[groom]]\nmaterial = { melanin = 0.4, grey_share = 0.3, variation = 0.5 }";
    for (keys, expected) in [
        ("", base.clone()),
        ("wetness = 1", Material { wetness: 1.0, ..base.clone() }),
        ("grey_share = 0", Material { grey_share: 0.0, ..base.clone() }),
        ("redness = 0.9", Material { redness: 0.9, ..base.clone() }),
        ("colour = [1, 0, 0]", Material { colour: Some([1.0, 0.0, 0.0]), melanin: None, ..base.clone() }),
        ("preset = 'red'", MaterialPreset::Red.into()),
        ("wetness = 0.3, preset = 'red'", Material { wetness: 0.3, ..MaterialPreset::Red.into() }),
    ] {
        let scene = parse_scene(&format!("{groom}\n[[copy]]\nmaterial = {{ {keys} }}"));
        assert_eq!(scene.copies[0].material.as_ref().unwrap().apply_to(&base), expected, "{keys}");
        scene.save(directory.get_path("a.toml")).unwrap();
        assert_eq!(SceneFile::open(directory.get_path("a.toml")).unwrap(), scene, "{keys}");
    }
    assert_eq!(MaterialOverrides::from(MaterialPreset::Grey).apply_to(&base), MaterialPreset::Grey.into());
}

#[test]
fn a_copy_key_must_be_applicable_to_a_groom() {
    let directory = TestDirectory::new();
    let copy = "[[copy]]\nmaterial.redness = 1\n[[groom]]\nmaterial.colour = [0, 0, 1]";
    let message = SceneFile::parse(copy, "a.toml").unwrap_err().to_string();
    assert_eq!(message, "a.toml:2: copy[0].material.redness: has no effect here; it requires melanin");

    let mut scene = parse_scene(&format!("{copy}\n[[groom]]\nmaterial.melanin = 0.5"));
    let dyed = scene.copies[0].material.as_ref().unwrap().apply_to(&scene.grooms[0].material);
    assert_eq!(dyed.colour, Some([0.0, 0.0, 1.0]));
    scene.grooms.pop();
    scene.save(directory.get_path("a.toml")).unwrap();
    assert_eq!(
        SceneFile::open(directory.get_path("a.toml")).unwrap().copies[0].material,
        Some(MaterialOverrides::default())
    );
}

#[test]
fn every_built_in_scene_round_trips() {
    let directory = TestDirectory::new();
    let mut names: Vec<String> = SceneFile::built_in_names().map(|name| format!("{name}.toml")).collect();
    for name in SceneFile::built_in_names() {
        let scene = SceneFile::open(name).unwrap();
        scene.save(directory.get_path("saved.toml")).unwrap();
        assert_eq!(SceneFile::open(directory.get_path("saved.toml")).unwrap(), scene, "{name}");
    }
    let assets = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets")).unwrap();
    let mut files: Vec<String> = assets.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    files.sort();
    assert_eq!(names, files);
}

#[test]
fn a_saved_scene_is_minimal_and_has_relative_paths() {
    let directory = TestDirectory::new();
    directory.write_groom("grooms/a.hair", 0.2);
    let groom = GroomSettings {
        file: Some(directory.get_path("grooms/a.hair")),
        material: Material { wetness: 0.3, ..MaterialPreset::Red.into() },
        ..GroomSettings::default()
    };
    let mut scene =
        SceneFile { character: Some(CharacterSettings::default()), grooms: vec![groom], ..SceneFile::default() };
    scene.save(directory.get_path("shots/a.toml")).unwrap();
    let text =
        "[character]\n\n[[groom]]\nfile = \"../grooms/a.hair\"\n\n[groom.material]\npreset = \"red\"\nwetness = 0.3\n";
    assert_eq!(String::from_utf8(directory.read("shots/a.toml")).unwrap(), text);
    scene.save(directory.get_path("new/../shots/b.toml")).unwrap();
    assert_eq!(directory.read("shots/b.toml"), text.as_bytes());

    // An inapplicable key is omitted, and a preset with an unset key is expanded.
    scene.grooms[0].physics = Physics { solver: Solver::None, youngs_modulus: 1e5, ..PhysicsPreset::Fine.into() };
    scene.grooms[0].physics.fibre_radius = None;
    scene.save(directory.get_path("shots/a.toml")).unwrap();
    let physics = SceneFile::open(directory.get_path("shots/a.toml")).unwrap().grooms.remove(0).physics;
    assert_eq!(
        (physics.solver, physics.fibre_radius, physics.drag),
        (Solver::None, None, scene.grooms[0].physics.drag)
    );

    scene.camera.fov_y_degrees = f32::NAN;
    let before = directory.read("shots/a.toml");
    assert!(scene.save(directory.get_path("shots/a.toml")).is_err());
    assert_eq!(directory.read("shots/a.toml"), before);
}

#[test]
fn the_fur_scene_of_release_0_1_0_opens_and_round_trips() {
    let directory = TestDirectory::new();
    let released = include_str!("data/fur-0.1.0.toml");
    let upgraded = released.replace("lobe_axis = \"fibre\"", "");
    assert_ne!(released, upgraded);

    let scene = SceneFile::open(directory.write("fur.toml", released)).unwrap();
    assert_eq!(scene, parse_scene(&upgraded));
    assert_eq!(scene.grooms[0].material.variation, 0.5);
    assert!(scene.origin.migration_warnings().is_empty());
    assert_eq!(directory.read("fur.toml"), released.as_bytes());

    scene.save(directory.get_path("saved.toml")).unwrap();
    assert!(!String::from_utf8(directory.read("saved.toml")).unwrap().contains("lobe_axis"));
    assert_eq!(SceneFile::open(directory.get_path("saved.toml")).unwrap(), scene);
}

#[test]
fn lobe_axis_is_removed_in_every_toml_syntax() {
    let directory = TestDirectory::new();
    for list_key in ["groom", "copy"] {
        let expected = parse_scene(&format!("[[{list_key}]]\nmaterial.wetness = 1"));
        for (template, line) in [
            ("[[LIST]]\n[LIST.material]\nlobe_axis = \"AXIS\"\nwetness = 1", 3),
            ("[[LIST]]\nmaterial.wetness = 1\n\nmaterial . \"lobe\\u005faxis\" = '''AXIS'''", 4),
            ("[[LIST]]\nmaterial = { 'lobe_axis' = 'AXIS', wetness = 1 }", 2),
            ("LIST = [{ material = { wetness = 1, lobe_axis = 'AXIS' } }]", 1),
        ] {
            let parse_with_axis = |axis| parse_scene(&template.replace("LIST", list_key).replace("AXIS", axis));
            let fibre = parse_with_axis("fibre");
            assert_eq!(fibre, expected, "{template}");
            assert!(fibre.origin.migration_warnings().is_empty(), "{template}");

            let mitsuba = parse_with_axis("mitsuba-linear-curve");
            assert_eq!(mitsuba, expected, "{template}");
            let [warning] = mitsuba.origin.migration_warnings() else { panic!("expected one warning: {template}") };
            let prefix = format!("scene.toml:{line}: {list_key}[0].material.lobe_axis: \"mitsuba-linear-curve\"");
            assert!(warning.starts_with(&prefix) && warning.contains("changes the image"), "{warning}");

            mitsuba.save(directory.get_path("a.toml")).unwrap();
            let reopened = SceneFile::open(directory.get_path("a.toml")).unwrap();
            assert_eq!(reopened, expected, "{template}");
            assert!(reopened.origin.migration_warnings().is_empty(), "{template}");
        }
    }
}

#[test]
fn one_migration_warning_counts_all_affected_materials() {
    let scene = parse_scene(&"[[copy]]\nmaterial.lobe_axis = 'mitsuba-linear-curve'\n".repeat(3));
    let [warning] = scene.origin.migration_warnings() else { panic!("expected one warning") };
    assert!(warning.starts_with("scene.toml:2: copy[0]") && warning.ends_with("from all 3 materials"), "{warning}");
}

#[test]
fn migration_preserves_errors_and_their_line_numbers() {
    let valid_values = "must be \"fibre\" or \"mitsuba-linear-curve\"";
    for (text, expected) in [
        (
            "[[groom]]\nname = 'Bun'\nmaterial.lobe_axis = 'fiber'",
            format!(
                "3: groom[0].material.lobe_axis of \"Bun\": {valid_values}, not \"fiber\"; did you mean \"fibre\"?"
            ),
        ),
        ("[[copy]]\n[[copy]]\nmaterial.lobe_axis = 1", format!("3: copy[1].material.lobe_axis: {valid_values}, not 1")),
        (
            "[[groom]]\n[groom.material]\nlobe_axis = 'fibre'\nwetness = 2",
            "4: groom[0].material.wetness: must be a number from 0 to 1, not 2".into(),
        ),
        ("[camera]\nlobe_axis = 'fibre'", "2: camera.lobe_axis: no such key; use eye, fov_y_degrees or target".into()),
    ] {
        assert_eq!(SceneFile::parse(text, "a.toml").unwrap_err().to_string(), format!("a.toml:{expected}"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_corrupt_scene_is_rejected_or_in_range(offset in 0..2000_usize, removed_count in 0..8_usize, inserted in "[-0-9e.,=\\[\\]{}\"'\n a-zé]{0,4}") {
        let mut text: Vec<char> = include_str!("../../../assets/default.toml").chars().collect();
        let offset = offset % (text.len() - removed_count);
        text.splice(offset..offset + removed_count, inserted.chars());
        match SceneFile::parse(&String::from_iter(text), "a.toml") {
            Ok(scene) => prop_assert_eq!(cowlick::settings::check(&scene), Ok(())),
            Err(error) => prop_assert!(error.to_string().starts_with("a.toml:")),
        }
    }

    #[test]
    fn numbers_round_trip_exactly(eye in prop::array::uniform3(-1e7..1e7), fov_y_degrees in 0.1_f32..170.0) {
        let directory = TestDirectory::new();
        let mut scene = SceneFile::default();
        scene.camera.eye = Some(eye);
        scene.camera.fov_y_degrees = fov_y_degrees;
        scene.save(directory.get_path("a.toml")).unwrap();
        prop_assert_eq!(SceneFile::open(directory.get_path("a.toml")).unwrap(), scene);
    }
}
