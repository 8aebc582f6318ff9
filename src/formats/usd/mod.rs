//! USD stages. The `openusd` crate parses and composes them; the curves, transforms and instances are read here.

mod animation;
mod attribute;
mod composition_limits;
mod curves_layer;
mod diagnostics;
mod package;
mod preprocess_usda;
mod prim;
mod resolver;
mod syntax_errors;
mod validate_usdc;
mod value;
mod value_rep;
mod write;
mod write_usda;
mod write_usdc;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::thread;

pub use animation::UsdAnimation;
use diagnostics::translate_error;
use glam::{DAffine3, DMat3, DVec3};
use openusd::sdf;
use openusd::usd::{Prim, Stage};
use resolver::LayerResolver;
use value::{to_doubles, to_text};
pub(super) use write::write;

use super::error::{Limit, Result, invalid, quote_excerpt};
use super::hierarchy::{FileContents, LocalState, Node};

const NO_CURVES_HINT: &str = "it has no BasisCurves or NurbsCurves prim. Blender leaves particle hair out unless the \
    export's Hair option is on, and Hair Curves unless Curves is";

const CURVE_TYPES: [&str; 2] = ["BasisCurves", "NurbsCurves"];

/// Stack size of the reader thread: `openusd` recurses over nested prims and references.
const STACK_BYTES: usize = 64 << 20;

pub(super) fn read(path: &Path) -> Result<FileContents> {
    thread::scope(|scope| {
        let reader = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || read_stage(path))?;
        reader.join().map_err(|_| invalid!("is corrupt: the USD reader panicked"))?
    })
}

fn read_stage(path: &Path) -> Result<FileContents> {
    let resolver = LayerResolver::default();
    let name = path.to_str().ok_or_else(|| invalid!("a USD file's path must be valid Unicode"))?;
    composition_limits::check_stage(&resolver, name)?;
    let diagnose = || resolver.diagnose(&resolver.resolve_asset(name, None)?);
    let stage = Stage::builder().resolver(resolver.clone()).open(name);
    let stage = stage.map_err(|error| diagnose().unwrap_or_else(|| translate_error(error)))?;

    let mut reader = Reader { stage: &stage, prototype_cache: HashMap::new(), visited_count: 0, warnings: Vec::new() };
    let root = reader.read_children(&stage.prim(sdf::Path::abs_root()).map_err(translate_error)?, 0)?;
    let mut warnings = reader.warnings;
    warnings
        .extend(stage.composition_errors().iter().map(|diagnostic| diagnostics::format_warning(diagnostic, &resolver)));

    let read_metadata =
        |name| stage.stage_metadata(name).map(|value| value.unwrap_or(sdf::Value::None)).map_err(translate_error);
    let metres_per_unit =
        to_doubles(read_metadata("metersPerUnit")?).map_err(|error| invalid!("has a metersPerUnit that {error}"))?;
    let metres_per_unit = metres_per_unit.first().copied().unwrap_or(0.01);
    if !(metres_per_unit > 0.0 && metres_per_unit.is_finite()) {
        return Err(invalid!("has a metersPerUnit of {metres_per_unit}, which must be finite and above 0"));
    }
    let to_y_up =
        match to_text(read_metadata("upAxis")?).map_err(|error| invalid!("has an upAxis that {error}"))?.as_str() {
            "" | "Y" => DMat3::IDENTITY,
            "Z" => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
            axis => return Err(invalid!("has the upAxis {}, not Y or Z", quote_excerpt(axis))),
        };
    Ok(FileContents {
        root,
        to_world: DAffine3::from_mat3(to_y_up * metres_per_unit),
        states_units: true,
        warnings,
        sources: resolver.list_opened_files(),
        no_curves_hint: NO_CURVES_HINT,
        ..FileContents::default()
    })
}

struct Reader<'a> {
    stage: &'a Stage,
    /// Cache of the prototypes of instances and point instancers.
    prototype_cache: HashMap<sdf::Path, Arc<Node>>,
    visited_count: usize,
    warnings: Vec<String>,
}

impl Reader<'_> {
    fn read_node(&mut self, prim: &Prim, depth: usize) -> Result<Arc<Node>> {
        self.visited_count = Limit::OBJECTS.check(self.visited_count + 1)?;
        let type_name = prim.type_name().map_err(translate_error)?;
        let mut curves = None;
        match type_name.as_ref().map_or("", |type_name| type_name.as_str()) {
            type_name if CURVE_TYPES.contains(&type_name) => {
                let set = curves.insert(prim::read_curves(prim, type_name == "NurbsCurves")?);
                if set.counts.is_empty() && !set.points.is_empty() {
                    self.warnings.push(format!("ignored {}, because it has no curveVertexCounts", prim.path()));
                }
            }
            "HermiteCurves" => self.warnings.push(format!("ignored {}: export it as BasisCurves", prim.path())),
            // Descendants of a point instancer are drawn only as its instances.
            "PointInstancer" => {
                return Node::new(prim::read_local_state(prim)?, None, self.read_point_instances(prim, depth)?);
            }
            type_name
                if let Some(suggestion) =
                    CURVE_TYPES.iter().find(|curve_type| strsim::osa_distance(type_name, curve_type) <= 2) =>
            {
                self.warnings.push(format!(
                    "ignored {}, because its type is {type_name}: did you mean {suggestion}?",
                    prim.path()
                ));
            }
            _ => {}
        }
        let child = match prim.prototype().map_err(translate_error)? {
            Some(prototype) => self.get_or_read_prototype(prototype, |reader| reader.read_children(prim, depth))?,
            None => self.read_children(prim, depth)?,
        };
        if curves.is_none() && !child.has_curves() {
            return Ok(Arc::default());
        }
        Node::new(prim::read_local_state(prim)?, curves, vec![child])
    }

    fn read_children(&mut self, prim: &Prim, depth: usize) -> Result<Arc<Node>> {
        Limit::NESTING.check(depth)?;
        let mut nodes = Vec::new();
        for child in prim.children().map_err(translate_error)? {
            // `class` and `over` prims are not part of the scene.
            let is_defined = child.specifier().map_err(translate_error)? == Some(sdf::Specifier::Def);
            if is_defined && child.is_active().map_err(translate_error)? {
                nodes.push(self.read_node(&child, depth + 1)?);
            }
        }
        Node::from_children(nodes)
    }

    fn get_or_read_prototype(
        &mut self,
        path: sdf::Path,
        read: impl FnOnce(&mut Self) -> Result<Arc<Node>>,
    ) -> Result<Arc<Node>> {
        if let Some(node) = self.prototype_cache.get(&path) {
            return Ok(node.clone());
        }
        let node = read(self)?;
        self.prototype_cache.insert(path, node.clone());
        Ok(node)
    }

    fn read_point_instances(&mut self, instancer: &Prim, depth: usize) -> Result<Vec<Arc<Node>>> {
        Limit::NESTING.check(depth)?;
        let mut prototypes = Vec::new();
        for path in instancer.relationship("prototypes").targets().map_err(translate_error)? {
            let prim = self.stage.prim(path.clone()).map_err(translate_error)?;
            prototypes.push(self.get_or_read_prototype(path, |reader| reader.read_node(&prim, depth + 1))?);
        }
        if !prototypes.iter().any(|prototype| prototype.has_curves()) {
            return Ok(Vec::new());
        }
        let create_instance = |(index, local): (u32, LocalState)| {
            let prototype = prototypes.get(index as usize).ok_or_else(|| {
                let path = instancer.path();
                let index = index.cast_signed();
                let last = prototypes.len() - 1;
                invalid!("{path}.protoIndices contains {index}, but its prototypes are numbered from 0 to {last}")
            });
            Node::new(local, None, vec![prototype?.clone()])
        };
        prim::read_instances(instancer)?.into_iter().map(create_instance).collect()
    }
}
