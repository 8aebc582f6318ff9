//! Alembic's curves and transforms, with the attributes of Unreal's groom schema.

mod ogawa;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3};
use ogawa::{Archive, Compound, Object, Property};

use super::curves::{Basis, CurveSet, Nurbs, Wrap, expand_indexed, group_components};
use super::error::{Limit, Result, invalid};
use super::hierarchy::{FileContents, LocalState, Node};

const NO_CURVES_HINT: &str = "in Blender, tick Export Hair and leave Curves as Mesh off; in Maya, export XGen with \
    Cache > Export Cache; in Houdini, export the curves unpacked and before any PolyWire";

pub(super) fn read(path: &Path) -> Result<FileContents> {
    let (archive, top) = Archive::open(path)?;
    let mut reader = Reader { archive, top: top.clone(), nodes: HashMap::new(), instance_sources: HashMap::new() };
    Ok(FileContents { root: reader.read_node(&top, "", 0)?, no_curves_hint: NO_CURVES_HINT, ..FileContents::default() })
}

struct Reader {
    archive: Archive,
    top: Object,
    /// Cache of the objects read so far, by file offset.
    nodes: HashMap<u64, Arc<Node>>,
    /// Cache of instance sources, by object path.
    instance_sources: HashMap<String, Object>,
}

impl Reader {
    fn read_node(&mut self, object: &Object, path: &str, depth: usize) -> Result<Arc<Node>> {
        if let Some(node) = self.nodes.get(&object.group) {
            return Ok(node.clone());
        }
        Limit::NESTING.check(depth)?;
        Limit::OBJECTS.check(self.nodes.len())?;
        let (properties, children) = self.archive.read_object(object)?;
        let node = if let Some(source) = properties.get(".instanceSource") {
            let source = self.archive.read_string(source)?;
            let object = self.find_object(&source)?;
            self.read_node(&object, &source, depth + 1)?
        } else {
            let local = self.read_local_state(&properties)?;
            let curves = self.read_curves(&properties, path)?;
            let children =
                children.iter().map(|child| self.read_node(child, &format!("{path}/{}", child.name), depth + 1));
            Node::new(local, curves, children.collect::<Result<_>>()?)?
        };
        self.nodes.insert(object.group, node.clone());
        Ok(node)
    }

    fn find_object(&mut self, path: &str) -> Result<Object> {
        if !self.instance_sources.contains_key(path) {
            let mut object = self.top.clone();
            for name in path.split('/').filter(|name| !name.is_empty()) {
                let child = self.archive.read_object(&object)?.1.into_iter().find(|child| child.name == name);
                object = child.ok_or_else(|| invalid!("has an instance of {path:?}, but no object at that path"))?;
            }
            self.instance_sources.insert(path.to_owned(), object);
        }
        Ok(self.instance_sources[path].clone())
    }

    fn read_local_state(&mut self, properties: &Compound) -> Result<LocalState> {
        let archive = &mut self.archive;
        let xform = archive.read_compound(properties.get(".xform"))?;
        let operations: Vec<u32> = archive.read_numbers(xform.get(".ops"))?;
        let visibility: Vec<f32> = archive.read_numbers(properties.get("visible"))?;
        Ok(LocalState {
            transform: compose_operations(&operations, &archive.read_numbers(xform.get(".vals"))?)?,
            resets_transform: archive.read_numbers::<u32>(xform.get(".inherits"))? == [0],
            // -1 inherits the parent's visibility.
            is_visible: visibility.first().filter(|&&value| value >= 0.0).map(|&value| value > 0.0),
        })
    }

    fn read_curves(&mut self, properties: &Compound, path: &str) -> Result<Option<CurveSet>> {
        let geometry = self.archive.read_compound(properties.get(".geom"))?;
        if geometry.get("nVertices").is_none() {
            return Ok(None);
        }
        let mut set = CurveSet {
            name: format!("{path:?}"),
            counts: self.archive.read_numbers(geometry.get("nVertices"))?,
            points: group_components(self.archive.read_numbers(geometry.get("P"))?),
            ..CurveSet::default()
        };
        (set.basis, set.wrap) = self.read_basis(&geometry, &set)?;
        let arbitrary_parameters = self.archive.read_compound(geometry.get(".arbGeomParams"))?;
        let user_properties = self.archive.read_compound(geometry.get(".userProperties"))?;
        set.read_attributes(|name, component_count| {
            self.read_parameter(
                [&arbitrary_parameters, &user_properties, &geometry].iter().find_map(|compound| compound.get(name)),
                component_count,
            )
        });
        Ok(Some(set))
    }

    /// Reads a geometry parameter, indexed or not, as `component_count` values per element.
    fn read_parameter(&mut self, property: Option<&Property>, component_count: usize) -> Result<Vec<f32>> {
        let indexed = self.archive.read_compound(property)?;
        let values = indexed.get(".vals").or(property);
        let mut numbers: Vec<f32> = self.archive.read_numbers(values)?;
        // Colours may have an alpha, and Houdini's UVs have a third coordinate.
        if let Some(values) = values.filter(|values| values.extent > component_count) {
            numbers =
                numbers.chunks_exact(values.extent).flat_map(|element| &element[..component_count]).copied().collect();
        }
        let indices: Vec<u32> = self.archive.read_numbers(indexed.get(".indices"))?;
        if indices.is_empty() { Ok(numbers) } else { expand_indexed(&numbers, component_count, &indices) }
    }

    fn read_basis(&mut self, geometry: &Compound, set: &CurveSet) -> Result<(Basis, Wrap)> {
        const CUBIC: u32 = 0;
        const LINEAR: u32 = 1;
        const BEZIER: u32 = 1;
        const B_SPLINE: u32 = 2;
        const CATMULL_ROM: u32 = 3;
        const HERMITE: u32 = 4;
        const POWER: u32 = 5;
        let description: Vec<u32> = self.archive.read_numbers(geometry.get("curveBasisAndType"))?;
        let [curve_type, periodic, basis] = description.first_chunk().copied().unwrap_or([LINEAR, 0, 0]);
        let periodic_or = |wrap| if periodic == 1 { Wrap::Periodic } else { wrap };

        let mut nurbs = Nurbs {
            orders: if curve_type == CUBIC {
                Vec::new()
            } else {
                self.archive.read_numbers(geometry.get(".orders"))?
            },
            knots: self.archive.read_numbers(geometry.get(".knots"))?,
            weights: self.archive.read_numbers(geometry.get("w"))?,
            ranges: Vec::new(),
        };
        nurbs.normalise(&set.counts);
        let is_uniform_non_rational = nurbs.knots.is_empty() && nurbs.weights.is_empty();
        Ok(match (curve_type, basis) {
            // Blender's Hair Curves: it draws them smooth, and exports them to USD as pinned Catmull-Rom curves.
            (LINEAR, CATMULL_ROM) => (Basis::CatmullRom, periodic_or(Wrap::Pinned)),
            (LINEAR, _) => (Basis::Linear, periodic_or(Wrap::Open)),
            (CUBIC, CATMULL_ROM) => (Basis::CatmullRom, periodic_or(Wrap::Open)),
            (CUBIC, BEZIER) if nurbs.weights.is_empty() => (Basis::Bezier, periodic_or(Wrap::Open)),
            (CUBIC, B_SPLINE) if is_uniform_non_rational => (Basis::BSpline, periodic_or(Wrap::Open)),
            (CUBIC, HERMITE) => (Basis::Hermite, periodic_or(Wrap::Open)),
            (CUBIC, POWER) => (Basis::Power, Wrap::Open),
            // Blender omits the knots of NURBS hair, which interpolates its root and tip.
            _ => (Basis::Nurbs(nurbs), periodic_or(Wrap::Pinned)),
        })
    }
}

/// Composes xform operations; the last is applied first. The low four bits of each code are only a hint.
fn compose_operations(operations: &[u32], mut values: &[f64]) -> Result<DAffine3> {
    let mut transform = DAffine3::IDENTITY;
    for operation in operations {
        let mut take_values = |count| {
            let remaining = values.len();
            values.split_off(..count).ok_or_else(|| {
                invalid!("has a transform operation that needs {count} values, but .vals has {remaining} left")
            })
        };
        let make_rotation = |axis: DVec3, degrees: f64| match axis.try_normalize() {
            Some(axis) => DAffine3::from_axis_angle(axis, degrees.to_radians()),
            None => DAffine3::IDENTITY,
        };
        transform *= match operation >> 4 {
            0 => DAffine3::from_scale(DVec3::from_slice(take_values(3)?)),
            1 => DAffine3::from_translation(DVec3::from_slice(take_values(3)?)),
            2 => make_rotation(DVec3::from_slice(take_values(3)?), take_values(1)?[0]),
            3 => DAffine3::from_mat4(DMat4::from_cols_slice(take_values(16)?)),
            operation_type @ 4..=6 => make_rotation(DVec3::AXES[operation_type as usize - 4], take_values(1)?[0]),
            operation_type => {
                return Err(invalid!("has a transform operation of the unknown type {operation_type} in .ops"));
            }
        };
    }
    Ok(transform)
}
