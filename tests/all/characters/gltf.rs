//! Characters from glTF files, against positions derived from the specification.

use std::f32::consts::FRAC_1_SQRT_2;
use std::fs;

use cowlick::scene::character::{Character, CharacterError};
use glam::{Affine3A, Mat4, Vec3};
use serde_json::{Value, json};

use super::{assert_near, compute_posed_positions};

const ROTATION_90_DEGREES_Z: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

#[derive(Clone)]
struct GltfBuilder {
    json: Value,
    bytes: Vec<u8>,
}

impl GltfBuilder {
    /// Mesh 0 is the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0), with no indices and no normals.
    fn new(nodes: Value) -> Self {
        let json = json!({"asset": {"version": "2.0"}, "nodes": nodes, "accessors": [], "bufferViews": []});
        let mut document = Self { json, bytes: Vec::new() };
        let positions = document.add_accessor("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        document.json["meshes"] =
            json!([{"primitives": [{"attributes": {"POSITION": positions, "_CUSTOM": positions}}]}]);
        document
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        self.json[list] = self.json[list].as_array().into_iter().flatten().cloned().chain([item]).collect();
        self.json[list].as_array().unwrap().len() - 1
    }

    fn add_buffer_view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        self.bytes.extend(bytes);
        self.push("bufferViews", view)
    }

    fn add_accessor<const N: usize>(&mut self, kind: &str, values: &[[f32; N]]) -> usize {
        let view = self.add_buffer_view(bytemuck::cast_slice(values));
        self.push("accessors", json!({"bufferView": view, "componentType": 5126, "type": kind, "count": values.len()}))
    }

    fn primitive_mut(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds an animation of one channel, with keyframes at 1 s and 3 s.
    fn add_animation(&mut self, node: usize, path: &str, interpolation: &str, output: usize) {
        let input = self.add_accessor("SCALAR", &[[1.0], [3.0]]);
        let channels = json!([{"sampler": 0, "target": {"node": node, "path": path}}]);
        let samplers = json!([{"input": input, "output": output, "interpolation": interpolation}]);
        self.push("animations", json!({"channels": channels, "samplers": samplers}));
    }

    fn to_glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bytes.len()}]);
        let header = ::gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        ::gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some((&self.bytes).into()) }
            .to_vec()
            .unwrap()
    }

    fn load(&self) -> Character {
        load_glb(&self.to_glb()).unwrap()
    }
}

fn load_glb(bytes: &[u8]) -> Result<Character, CharacterError> {
    let file = tempfile::Builder::new().suffix(".glb").tempfile().unwrap();
    fs::write(&file, bytes).unwrap();
    Character::load(file.path())
}

/// An arm along X at y = 2, whose elbow at x = 0.5 bends by 90°. A sparse morph target moves its tip along Z.
fn make_arm() -> GltfBuilder {
    let mut arm = GltfBuilder::new(json!([
        {"name": "shoulder", "translation": [0, 2, 0], "children": [1]},
        {"name": "elbow", "translation": [0.5, 0, 0]},
        {"mesh": 0, "skin": 0, "translation": [7, 7, 7]},
    ]));
    let inverse_binds =
        arm.add_accessor("MAT4", &[0.0, -0.5].map(|x| Mat4::from_translation(Vec3::X * x).to_cols_array()));
    arm.json["skins"] = json!([{"joints": [0, 1], "inverseBindMatrices": inverse_binds}]);
    let interleaved = arm.add_buffer_view(
        &[[0, 0, 0, 0, 255, 0, 0, 0], [1, 0, 0, 0, 255, 0, 0, 0], [0, 1, 0, 0, 100, 100, 0, 0]].concat(),
    );
    arm.json["bufferViews"][interleaved]["byteStride"] = json!(8);
    for (name, offset) in [("JOINTS_0", 0), ("WEIGHTS_0", 4)] {
        let accessor = json!({"bufferView": interleaved, "byteOffset": offset, "componentType": 5121, "type": "VEC4",
            "count": 3, "normalized": offset > 0});
        arm.primitive_mut()["attributes"][name] = json!(arm.push("accessors", accessor));
    }
    let indices = arm.add_buffer_view(&[1, 0, 0, 0]);
    let values = arm.add_buffer_view(bytemuck::bytes_of(&Vec3::Z));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5123}, "values": {"bufferView": values}});
    let morph = arm.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse}));
    arm.primitive_mut()["targets"] = json!([{"POSITION": morph}]);
    let bend = arm.add_accessor("VEC4", &[[0.0, 0.0, 0.0, 1.0], ROTATION_90_DEGREES_Z.map(|x| -x)]);
    arm.add_animation(1, "rotation", "LINEAR", bend);
    let lift = arm.add_accessor("SCALAR", &[[0.0], [1.0]]);
    arm.add_animation(2, "weights", "LINEAR", lift);
    arm
}

#[test]
fn skinning_and_morph_targets_combine() {
    let arm = make_arm().load();
    assert_near(arm.mesh.positions[1], [1.0, 2.0, 0.0]);
    assert!(arm.pose(&[], 0.0).joints.iter().all(|joint| joint.abs_diff_eq(Affine3A::IDENTITY, 1e-6)));
    let elbow = &arm.joints[arm.find_joint("elbow").unwrap()];
    assert_eq!((elbow.parent, elbow.position), (arm.find_joint("shoulder").ok(), Vec3::new(0.5, 2.0, 0.0)));

    let (sin, cos) = 22.5f32.to_radians().sin_cos();
    for seconds in [1.5, 4.5] {
        let bent = compute_posed_positions(&arm, &[0, 1], seconds);
        assert_near(bent[1], [0.5 + 0.5 * cos, 2.0 + 0.5 * sin, 0.25]);
        assert_near(bent[2], [0.5 * (0.5 - 0.5 * cos - sin), 2.0 + 0.5 * (1.0 + cos - 0.5 * sin), 0.0]);
    }
    let transform = Affine3A::from_rotation_x(1.0) * Affine3A::from_scale(Vec3::splat(0.01));
    let expected = transform.transform_point3(compute_posed_positions(&arm, &[0, 1], 2.0)[1]);
    assert_near(compute_posed_positions(&arm.transformed(transform), &[0, 1], 2.0)[1], expected.into());
}

#[test]
fn the_rest_pose_may_differ_from_the_bind_pose() {
    let mut document = make_arm();
    document.json["nodes"][1]["rotation"] = json!(ROTATION_90_DEGREES_Z);
    document.json["meshes"][0]["weights"] = json!([0.5]);
    let arm = document.load();
    assert_near(compute_posed_positions(&arm, &[], 0.0)[1], [0.5, 2.5, 0.5]);
    assert_near(compute_posed_positions(&arm, &[0, 1], 1.0)[1], [1.0, 2.0, 0.0]);
}

#[test]
fn rigid_nodes_support_every_interpolation_mode() {
    let mut document = GltfBuilder::new(json!([{"children": [1], "scale": [2, 2, 2]}, {"mesh": 0}]));
    let ends = document.add_accessor("VEC3", &[[0.0; 3], [4.0, 0.0, 0.0]]);
    document.add_animation(1, "translation", "STEP", ends);
    document.add_animation(1, "translation", "LINEAR", ends);
    let hermite = [[9.0; 3], [0.0; 3], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [4.0, 0.0, 0.0], [9.0; 3]];
    let hermite = document.add_accessor("VEC3", &hermite);
    document.add_animation(1, "translation", "CUBICSPLINE", hermite);
    let character = document.load();
    for (animation, expected) in [[0.0; 3], [2.0, 0.0, 0.0], [1.25, 0.5625, -0.1875]].into_iter().enumerate() {
        assert_near(compute_posed_positions(&character, &[animation], 0.5)[0], [0.0; 3]);
        assert_near(compute_posed_positions(&character, &[animation], 1.5)[0], expected);
    }
}

#[test]
fn scene_meshes_merge_and_mirroring_preserves_outward_normals() {
    let mut document = GltfBuilder::new(json!([{"mesh": 0}, {"mesh": 0, "scale": [-1, 1, 1]}, {"mesh": 0}]));
    document.json["scenes"] = json!([{"nodes": [0, 1]}]);
    let mesh = document.load().mesh;
    assert_eq!((mesh.triangles.len(), mesh.positions[4]), (2, Vec3::NEG_X));
    mesh.normals.iter().for_each(|&normal| assert_near(normal, [0.0, 0.0, 1.0]));
}

#[test]
fn an_attribute_is_zero_on_the_meshes_that_lack_it() {
    let mut document = GltfBuilder::new(json!([{"mesh": 0}, {"mesh": 1}]));
    document.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 0}}]}));
    let character = document.load();
    let get_red_channel =
        |name| character.mesh.attribute(name).unwrap().iter().map(|value| value.x).collect::<Vec<_>>();
    assert_eq!(get_red_channel("_CUSTOM"), [0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(get_red_channel("COLOR_0"), [0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    assert!(!character.parts[0].uses_vertex_colour && character.parts[1].uses_vertex_colour);
}

#[test]
fn external_buffers_and_textures_are_read() {
    let mut document = make_arm();
    let directory = tempfile::tempdir().unwrap();
    document.primitive_mut()["material"] = json!(0);
    document.primitive_mut()["attributes"]["TEXCOORD_1"] = json!(document.add_accessor("VEC2", &[[1.0, 0.0]; 3]));
    let transform = json!({"offset": [0, 3], "scale": [2, 1], "rotation": std::f32::consts::FRAC_PI_2});
    let texture = json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}});
    let json = &mut document.json;
    json["materials"] =
        json!([{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": texture}}]);
    json["textures"] = json!([{"source": 0}]);
    json["images"] = json!([{"uri": "my%20skin.png"}]);
    json["buffers"] = json!([{"uri": "arm.bin", "byteLength": document.bytes.len()}]);
    let path = directory.path().join("arm.gltf");
    fs::write(&path, json.to_string()).unwrap();
    fs::write(directory.path().join("arm.bin"), &document.bytes).unwrap();
    assert!(Character::load(&path).unwrap_err().to_string().contains("skin.png"));
    image::RgbaImage::new(2, 3).save(directory.path().join("my skin.png")).unwrap();
    let character = Character::load(&path).unwrap();
    assert_near(character.mesh.uvs.as_ref().unwrap()[0].extend(0.0), [0.0, 1.0, 0.0]);
    assert_eq!(character.sources, ["arm.bin", "my skin.png"].map(|name| directory.path().join(name)));
    let part = &character.parts[0];
    assert_eq!((part.colour.x, part.texture.as_ref().unwrap().dimensions()), (0.5, (2, 3)));
}

/// The JSON pointer of each number.
fn list_number_pointers(value: &Value, pointer: String) -> Vec<String> {
    match value {
        Value::Number(_) => vec![pointer],
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(item, i)| list_number_pointers(item, format!("{pointer}/{i}"))).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, item)| list_number_pointers(item, format!("{pointer}/{key}"))).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn a_corrupt_file_is_rejected_or_loads_a_valid_character() {
    let intact = make_arm();
    let mut files = Vec::new();
    for pointer in list_number_pointers(&intact.json, String::new()) {
        for number in [0, 1, 2, 3, 5125, u64::from(u32::MAX), u64::MAX] {
            let mut corrupted = intact.clone();
            *corrupted.json.pointer_mut(&pointer).unwrap() = json!(number);
            files.push(corrupted.to_glb());
        }
    }
    let glb = intact.to_glb();
    for index in (0..20).chain(glb.len() - intact.bytes.len() - 8..glb.len()) {
        files.push(glb[..index].to_vec());
        files.extend([0, 0x7f, 0xff].map(|byte| [&glb[..index], &[byte], &glb[index + 1..]].concat()));
    }
    let loaded: Vec<_> = files.iter().filter_map(|bytes| load_glb(bytes).ok()).collect();
    assert!(!loaded.is_empty() && loaded.len() < files.len());
    for character in loaded {
        assert!(character.pose(&[0, 1], 2.0).joints.iter().all(|joint| joint.is_finite()));
        assert_eq!(compute_posed_positions(&character, &[0, 1], 2.0).len(), character.mesh.positions.len());
        assert!(character.fit_capsules().iter().all(|capsule| capsule.radius.is_finite()));
    }
}
