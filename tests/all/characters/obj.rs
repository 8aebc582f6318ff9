//! Characters from OBJ files.

use std::fs;

use cowlick::scene::character::Character;
use glam::Vec2;

use super::assert_near;

#[test]
fn polygons_materials_and_textures_are_read() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("TWO.OBJ");
    let text = "\u{feff}v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0.25\nmtllib two materials.mtl\n\
        usemtl red\nf 1 2 3 4\nusemtl textured\nf -4/1 -3/1 -2/1\nl 1 2\n";
    fs::write(&path, text.replace('\n', "\r")).unwrap();
    assert_eq!(Character::load(&path).unwrap().mesh.triangles.len(), 3);
    fs::write(&path, text.replace('\n', "\r\n")).unwrap();
    let without_materials = Character::load(&path).unwrap();
    assert_eq!(without_materials.mesh.triangles.len(), 3);
    without_materials.mesh.normals.iter().for_each(|&normal| assert_near(normal, [0.0, 0.0, 1.0]));

    fs::write(
        directory.path().join("two materials.mtl"),
        "newmtl red\nKd 1 0 0\nnewmtl textured\nmap_Kd my skin.png\n",
    )
    .unwrap();
    assert!(Character::load(&path).unwrap_err().to_string().contains("my skin.png"));
    image::RgbaImage::new(2, 3).save(directory.path().join("my skin.png")).unwrap();
    let with_materials = Character::load(&path).unwrap();
    assert_eq!(with_materials.parts.iter().map(|part| part.triangles.clone()).collect::<Vec<_>>(), [0..2, 2..3]);
    assert_eq!(with_materials.sources, ["two materials.mtl", "my skin.png"].map(|name| directory.path().join(name)));
    assert_near(with_materials.parts[0].colour, [1.0, 0.0, 0.0]);
    assert_eq!(with_materials.parts[1].texture.as_ref().unwrap().dimensions(), (2, 3));
    assert_eq!(with_materials.mesh.uvs.as_ref().unwrap()[4], Vec2::new(0.0, 0.75));
}

#[test]
fn invalid_files_are_rejected() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("bad.obj");
    for (text, cause) in [("l 1 2", "no triangles"), ("f 1 2 9", "out of bounds"), ("v nan 0 0\nf 1 2 3", "finite")] {
        fs::write(&path, format!("v 0 0 0\nv 1 0 0\n{text}\n")).unwrap();
        let error = Character::load(&path).unwrap_err().to_string();
        assert!(error.contains("bad.obj") && error.contains(cause), "{error}");
    }
}
