//! Limits the size that a stage's references, variants and sublayers expand to, before `openusd` composes them. A few
//! lines can expand to more prims than fit in memory.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use openusd::ar::ResolvedPath;
use openusd::sdf::{LayerData, Path, Value};

use super::diagnostics::translate_error;
use super::resolver::LayerResolver;
use super::value::to_text;
use crate::formats::error::{Limit, Result};

const ARC_LIMIT: Limit = Limit::new(1000, "references contributing to one prim");
const SUBLAYER_LIMIT: Limit = Limit::new(1000, "sublayers below one layer");

/// Unreadable layers count as empty: `openusd` reports those that it needs.
pub fn check_stage(resolver: &LayerResolver, root: &str) -> Result<()> {
    let mut estimator = SizeEstimator { resolver: resolver.clone(), ..SizeEstimator::default() };
    let Some(stack) = estimator.load_layer_stack(root, None, 0)? else { return Ok(()) };
    estimator.compute_size(&Site { stack, path: Path::abs_root() }, 0).map(drop)
}

#[derive(Default)]
struct SizeEstimator {
    resolver: LayerResolver,
    /// Layer stacks: each is a root layer followed by its sublayers.
    stacks: Vec<Vec<Rc<Layer>>>,
    stack_indices: HashMap<ResolvedPath, Option<usize>>,
    sizes: HashMap<Site, ComposedSize>,
    target_sizes: HashMap<Site, ComposedSize>,
    /// Instance prototypes already counted. Each is composed only once.
    counted_prototypes: HashSet<Site>,
}

struct Layer {
    path: ResolvedPath,
    data: LayerData,
}

impl Layer {
    fn get_field(&self, path: &Path, name: &str) -> Option<Value> {
        self.data.try_field(path, name).ok().flatten().map(Cow::into_owned)
    }
}

/// A prim or variant path in one layer stack.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    stack: usize,
    path: Path,
}

/// An upper bound on the composed size of a site and its descendants, over all variant selections.
#[derive(Clone, Copy, Default)]
struct ComposedSize {
    /// The number of descendant prims.
    prim_count: usize,
    /// The maximum number of composition arcs that contribute to one prim.
    arc_count: usize,
    is_instance: Option<bool>,
}

impl ComposedSize {
    /// Adds the contribution of one reference or variant.
    fn compose(&mut self, other: ComposedSize) -> Result<()> {
        self.prim_count = Limit::OBJECTS.check(self.prim_count + other.prim_count)?;
        self.arc_count = ARC_LIMIT.check(self.arc_count + 1 + other.arc_count)?;
        self.is_instance = self.is_instance.or(other.is_instance);
        Ok(())
    }

    fn max(self, other: ComposedSize) -> ComposedSize {
        let is_instance = self.is_instance.or(other.is_instance);
        ComposedSize {
            prim_count: self.prim_count.max(other.prim_count),
            arc_count: self.arc_count.max(other.arc_count),
            is_instance,
        }
    }
}

impl SizeEstimator {
    fn load_layer_stack(&mut self, asset: &str, anchor: Option<&ResolvedPath>, depth: usize) -> Result<Option<usize>> {
        let Some(resolved_path) = self.resolver.resolve_asset(asset, anchor) else { return Ok(None) };
        if let Some(&cached) = self.stack_indices.get(&resolved_path) {
            return Ok(cached);
        }
        Limit::NESTING.check(depth)?;
        // A sublayer cycle adds nothing: `openusd` reports it and continues.
        self.stack_indices.insert(resolved_path.clone(), None);
        let Some((layer_path, data)) = self.resolver.load_structure(&resolved_path) else { return Ok(None) };
        let root = Rc::new(Layer { path: layer_path, data });
        let mut stack = vec![root.clone()];
        if let Some(Value::StringVec(sublayers)) = root.get_field(&Path::abs_root(), "subLayers") {
            for asset in sublayers {
                if let Some(sublayer_stack) = self.load_layer_stack(&asset, Some(&root.path), depth + 1)? {
                    stack.extend_from_slice(&self.stacks[sublayer_stack]);
                    SUBLAYER_LIMIT.check(stack.len() - 1)?;
                }
            }
        }
        self.stack_indices.insert(resolved_path, Some(self.stacks.len()));
        self.stacks.push(stack);
        Ok(Some(self.stacks.len() - 1))
    }

    fn compute_size(&mut self, site: &Site, depth: usize) -> Result<ComposedSize> {
        if let Some(&size) = self.sizes.get(site) {
            return Ok(size);
        }
        // Each nesting level can recurse twice: for a child and for a reference.
        Limit::NESTING.check(depth / 2)?;
        self.sizes.insert(site.clone(), ComposedSize::default());
        let is_instance = self.iter_opinions(site, "instanceable").next().map(|value| value == Value::Bool(true));
        let mut size = ComposedSize { is_instance, ..ComposedSize::default() };
        for candidates in self.collect_arcs(site)? {
            let mut largest = ComposedSize::default();
            for target in candidates {
                let mut target_size = self.compute_target_size(&target, depth + 1)?;
                if size.is_instance.or(target_size.is_instance) == Some(true) && !self.counted_prototypes.insert(target)
                {
                    target_size.prim_count = 0;
                }
                largest = largest.max(target_size);
            }
            size.compose(largest)?;
        }
        let mut max_child_arc_count = 0;
        for name in self.collect_names(site, "primChildren") {
            let Ok(path) = site.path.append_path(name.as_str()) else { continue };
            let child = self.compute_size(&Site { path, ..*site }, depth + 1)?;
            size.prim_count = Limit::OBJECTS.check(size.prim_count + 1 + child.prim_count)?;
            max_child_arc_count = max_child_arc_count.max(child.arc_count);
        }
        size.arc_count = ARC_LIMIT.check(size.arc_count + max_child_arc_count)?;
        self.sizes.insert(site.clone(), size);
        Ok(size)
    }

    /// A site's size, including the contributions of its ancestors' arcs.
    fn compute_target_size(&mut self, site: &Site, depth: usize) -> Result<ComposedSize> {
        if let Some(&size) = self.target_sizes.get(site) {
            return Ok(size);
        }
        self.target_sizes.insert(site.clone(), ComposedSize::default());
        let mut size = self.compute_size(site, depth)?;
        let mut path = site.path.clone();
        // Stop at a variant selection: the prim that selects it has already counted its ancestors.
        while !path.is_prim_variant_selection_path()
            && let Some(parent) = path.parent()
        {
            path = parent;
            for candidates in self.collect_arcs(&Site { path: path.clone(), ..*site })? {
                let mut largest = ComposedSize::default();
                for target in candidates {
                    let Some(path) = site.path.replace_prefix(&path, &target.path) else { continue };
                    largest = largest.max(self.compute_target_size(&Site { path, ..target }, depth + 1)?);
                }
                size.compose(largest)?;
            }
        }
        self.target_sizes.insert(site.clone(), size);
        Ok(size)
    }

    /// The candidate targets of each arc: one for a reference, and every variant for a variant set.
    fn collect_arcs(&mut self, site: &Site) -> Result<Vec<Vec<Site>>> {
        let mut arcs = Vec::new();
        for layer in self.stacks[site.stack].clone() {
            for field in ["references", "payload", "inheritPaths", "specializes"] {
                for (asset, path) in layer.get_field(&site.path, field).iter().flat_map(list_arc_paths) {
                    arcs.extend(self.resolve_target(site, &layer, asset, path)?.map(|target| vec![target]));
                }
            }
        }
        for variant_set in self.collect_names(site, "variantSetChildren") {
            let get_variant_site = |name: &str| -> Result<Site> {
                Ok(Site {
                    path: site.path.append_variant_selection(&variant_set, name).map_err(translate_error)?,
                    ..*site
                })
            };
            let names = self.collect_names(&get_variant_site("")?, "variantChildren");
            arcs.push(names.iter().map(|name| get_variant_site(name)).collect::<Result<_>>()?);
        }
        Ok(arcs)
    }

    /// Resolves an arc's target. `None` if it is unresolved or cyclic.
    fn resolve_target(&mut self, source: &Site, layer: &Layer, asset: &str, path: &Path) -> Result<Option<Site>> {
        let stack =
            if asset.is_empty() { Some(source.stack) } else { self.load_layer_stack(asset, Some(&layer.path), 0)? };
        let Some(stack) = stack else { return Ok(None) };
        let owner = source.path.strip_all_variant_selections();
        let path = if path.is_empty() {
            let name =
                self.stacks[stack][0].get_field(&Path::abs_root(), "defaultPrim").and_then(|name| to_text(name).ok());
            name.and_then(|name| Path::abs_root().append_path(name.trim_start_matches('/')).ok())
        } else {
            Some(owner.make_absolute(path))
        };
        Ok(path.filter(|path| stack != source.stack || !path.is_nested_with(&owner)).map(|path| Site { stack, path }))
    }

    /// Each layer's opinion, the strongest first.
    fn iter_opinions(&self, site: &Site, field: &str) -> impl Iterator<Item = Value> {
        self.stacks[site.stack].iter().filter_map(move |layer| layer.get_field(&site.path, field))
    }

    fn collect_names(&self, site: &Site, field: &str) -> BTreeSet<String> {
        let lists = self.iter_opinions(site, field).filter_map(Value::try_as_token_vec);
        lists.flatten().map(|name| name.as_str().to_owned()).collect()
    }
}

/// The asset path and prim path of each arc. Either may be empty.
fn list_arc_paths(arcs: &Value) -> Vec<(&str, &Path)> {
    match arcs {
        Value::ReferenceListOp(list) => list.iter().map(|arc| (&*arc.asset_path, &arc.prim_path)).collect(),
        Value::PayloadListOp(list) => list.iter().map(|arc| (&*arc.asset_path, &arc.prim_path)).collect(),
        Value::Payload(arc) => vec![(&arc.asset_path, &arc.prim_path)],
        Value::PathListOp(list) => list.iter().map(|path| ("", path)).collect(),
        _ => Vec::new(),
    }
}
