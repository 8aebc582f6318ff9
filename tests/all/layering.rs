//! Checks that imports run one way: no cycle between files, and no import from a higher layer.
//!
//! Each `use` and each path is resolved, through re-exports, to the file that defines the item. `mod` declarations,
//! `pub use` re-exports and `#[cfg(test)]` modules are not edges. Method calls cannot be resolved without types, so
//! an inherent `impl` must be in the same layer as its type.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use petgraph::algo::{astar, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemImpl, ItemMod, ItemUse, Type, UseTree, Visibility};

/// Top-level modules, highest first. A module may import from later rows, but not from its own row.
const LAYERS: &[&[&str]] = &[
    &["bin"],
    &["lib"],
    &["offline"],
    &["scene"],
    &["probe"],
    &["formats", "hair"],
    &["render"],
    &["lighting"],
    &["sim"],
    &["style"],
    &["model"],
    &["groom", "gpu"],
    &["geometry"],
];
/// Modules that any layer may import, each with the layers that it may import besides other leaves.
const LEAVES: &[(&str, &[&str])] = &[("error", &[]), ("settings", &[]), ("shaders", &["gpu"]), ("job_table", &["gpu"])];

/// Its structs are generated from GLSL headers, so their methods can only be defined in other modules.
const GENERATED_MODULE: &str = "shaders";

/// The name by which the binary imports the library.
const LIBRARY: &str = "cowlick";
/// Each crate's name in an [`ItemPath`], and its root file relative to `src`.
const CRATES: [(&str, &str); 2] = [(LIBRARY, "lib.rs"), ("binary", "bin/cowlick/main.rs")];

/// The segments of a path. An absolute one starts with a name from [`CRATES`].
type ItemPath = Vec<String>;

/// The names that a module declares and the paths that it uses. Block-level imports count as the module's.
#[derive(Default)]
struct Module {
    file: String,
    definitions: BTreeSet<String>,
    imports: BTreeMap<String, ItemPath>,
    glob_imports: Vec<ItemPath>,
    /// Every path outside a `pub use`. That of a glob import ends in `*`.
    references: BTreeSet<ItemPath>,
    inherent_impls: Vec<ItemPath>,
    has_doc_hidden: bool,
}

/// Fills in a [`Module`] from its syntax, and lists its child modules.
#[derive(Default)]
struct ModuleVisitor<'ast> {
    module: Module,
    children: Vec<&'ast ItemMod>,
}

impl ModuleVisitor<'_> {
    fn add_imports(&mut self, tree: &UseTree, prefix: &[String], is_reexport: bool) {
        let (segment, alias) = match tree {
            UseTree::Path(path) => return self.add_imports(&path.tree, &join_path(prefix, &path.ident), is_reexport),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_imports(tree, prefix, is_reexport));
            }
            UseTree::Name(name) => (name.ident.to_string(), None),
            UseTree::Rename(rename) => (rename.ident.to_string(), Some(rename.rename.to_string())),
            UseTree::Glob(_) => ("*".into(), None),
        };
        let path = if segment == "self" { prefix.to_vec() } else { join_path(prefix, &segment) };
        if segment == "*" {
            self.module.glob_imports.push(prefix.to_vec());
        } else {
            self.module.imports.insert(alias.unwrap_or_else(|| path[path.len() - 1].clone()), path.clone());
        }
        if !is_reexport {
            self.module.references.insert(path);
        }
    }
}

impl<'ast> Visit<'ast> for ModuleVisitor<'ast> {
    fn visit_item_mod(&mut self, item: &'ast ItemMod) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        if !item.attrs.iter().any(|attribute| has_argument(attribute, "cfg", "test")) {
            self.children.push(item);
        }
    }

    fn visit_item_use(&mut self, item: &'ast ItemUse) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        self.add_imports(&item.tree, &[], !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_item_impl(&mut self, item: &'ast ItemImpl) {
        if let (None, Type::Path(self_type)) = (&item.trait_, &*item.self_ty) {
            self.module.inherent_impls.push(to_item_path(&self_type.path));
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_attribute(&mut self, attribute: &'ast Attribute) {
        self.module.has_doc_hidden |= has_argument(attribute, "doc", "hidden");
        visit::visit_attribute(self, attribute);
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        self.module.references.insert(to_item_path(path));
        visit::visit_path(self, path);
    }

    fn visit_token_stream(&mut self, tokens: &'ast TokenStream) {
        collect_token_paths(tokens.clone(), &mut self.module.references);
    }
}

/// Finds each `a::b` in the arguments of a macro or attribute, which `syn` leaves unparsed.
fn collect_token_paths(tokens: TokenStream, paths: &mut BTreeSet<ItemPath>) {
    let mut candidates: Vec<ItemPath> = Vec::new();
    let mut colon_count = 0;
    let mut follows_identifier = false;
    for token in tokens {
        match &token {
            TokenTree::Punct(punct) if punct.as_char() == ':' => {
                colon_count += 1;
                continue;
            }
            TokenTree::Ident(ident) => match candidates.last_mut() {
                Some(path) if follows_identifier && colon_count == 2 => path.push(ident.to_string()),
                _ => candidates.push(vec![ident.to_string()]),
            },
            TokenTree::Group(group) => collect_token_paths(group.stream(), paths),
            _ => {}
        }
        follows_identifier = matches!(token, TokenTree::Ident(_));
        colon_count = 0;
    }
    paths.extend(candidates.into_iter().filter(|path| path.len() > 1));
}

/// Whether `attribute` is `#[name(argument)]`.
fn has_argument(attribute: &Attribute, name: &str, argument: &str) -> bool {
    attribute.meta.require_list().is_ok_and(|list| list.path.is_ident(name) && list.tokens.to_string() == argument)
}

fn to_item_path(path: &syn::Path) -> ItemPath {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

fn join_path(prefix: &[String], segment: impl ToString) -> ItemPath {
    [prefix, &[segment.to_string()]].concat()
}

fn get_defined_name(item: &Item) -> Option<String> {
    let ident = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Union(item) => &item.ident,
        _ => return None,
    };
    Some(ident.to_string())
}

/// What a path refers to.
enum Resolution<'a> {
    Module(ItemPath),
    Item {
        file: &'a str,
    },
    /// An item of another crate.
    External,
}

/// Returns the text of a file, given its path relative to `src`, or `None` if it does not exist.
type ReadSource<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The modules of all [`CRATES`], by absolute path.
#[derive(Default)]
struct ModuleTree(BTreeMap<ItemPath, Module>);

impl ModuleTree {
    /// Bounds the chain of imports that is followed, since glob imports can form a cycle.
    const MAX_IMPORT_DEPTH: usize = 12;

    fn parse(read_source: ReadSource) -> Self {
        let mut tree = Self::default();
        for (name, file) in CRATES {
            let directory = &file[..file.rfind('/').map_or(0, |index| index + 1)];
            tree.add_file(read_source, vec![name.into()], file, directory);
        }
        tree
    }

    /// `directory` is the prefix of the child modules' files.
    fn add_file(&mut self, read_source: ReadSource, path: ItemPath, file: &str, directory: &str) {
        let text = read_source(file).unwrap_or_else(|| panic!("cannot read {file}"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("cannot parse {file}: {error}"));
        self.add_module(read_source, path, file, directory, &syntax.attrs, &syntax.items);
    }

    fn add_module(
        &mut self,
        read_source: ReadSource,
        path: ItemPath,
        file: &str,
        directory: &str,
        attributes: &[Attribute],
        items: &[Item],
    ) {
        // A module that is declared once per `cfg` branch gets the union of its declarations.
        let mut visitor = ModuleVisitor { module: self.0.remove(&path).unwrap_or_default(), children: Vec::new() };
        visitor.module.file = file.into();
        visitor.module.definitions.extend(items.iter().filter_map(get_defined_name));
        attributes.iter().for_each(|attribute| visitor.visit_attribute(attribute));
        items.iter().for_each(|item| visitor.visit_item(item));
        for child in visitor.children {
            let child_path = join_path(&path, &child.ident);
            let child_directory = format!("{directory}{}/", child.ident);
            if let Some((_, items)) = &child.content {
                self.add_module(read_source, child_path, file, &child_directory, &[], items);
            } else if !child.attrs.iter().any(|attribute| attribute.path().is_ident("path")) {
                // A `#[path]` module is shared with the build script, so it cannot import the library.
                let child_file = Some(format!("{child_directory}mod.rs"))
                    .filter(|file| read_source(file).is_some())
                    .unwrap_or_else(|| format!("{directory}{}.rs", child.ident));
                self.add_file(read_source, child_path, &child_file, &child_directory);
            }
        }
        self.0.insert(path, visitor.module);
    }

    /// The file that defines what `path` names within the module `scope`, if that is an item of [`CRATES`].
    fn find_defining_file(&self, scope: &[String], path: &[String]) -> Option<&str> {
        match self.resolve_path(scope, path, false, 0) {
            Resolution::Item { file } => Some(file),
            _ => None,
        }
    }

    /// `prefers_module` decides between a module and a function of the same name in the last segment.
    fn resolve_path(&self, scope: &[String], path: &[String], prefers_module: bool, depth: usize) -> Resolution<'_> {
        let mut module = scope.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let is_prefix = index + 1 < path.len();
            let resolution = match segment.as_str() {
                "crate" => Resolution::Module(scope[..1].to_vec()),
                "self" => continue,
                "super" => Resolution::Module(module[..module.len() - 1].to_vec()),
                LIBRARY if index == 0 => Resolution::Module(vec![LIBRARY.into()]),
                name => match self.resolve_name(&module, name, is_prefix || prefers_module, depth) {
                    Some(resolution) => resolution,
                    None if index == 0 => Resolution::External,
                    // A glob, or an item that a macro such as `include!` defines.
                    None => Resolution::Item { file: &self.0[&module].file },
                },
            };
            let Resolution::Module(next_module) = resolution else { return resolution };
            module = next_module;
        }
        Resolution::Module(module)
    }

    fn resolve_name(&self, scope: &[String], name: &str, prefers_module: bool, depth: usize) -> Option<Resolution<'_>> {
        if depth > Self::MAX_IMPORT_DEPTH || name == "*" {
            return None;
        }
        let module = &self.0[scope];
        let child = Some(join_path(scope, name)).filter(|path| self.0.contains_key(path)).map(Resolution::Module);
        if prefers_module && child.is_some() {
            return child;
        }
        if module.definitions.contains(name) {
            return Some(Resolution::Item { file: &module.file });
        }
        if let Some(path) = module.imports.get(name) {
            return Some(self.resolve_path(scope, path, prefers_module, depth + 1));
        }
        child.or_else(|| {
            // A glob's own path is not looked up through the same glob.
            let mut globs = module.glob_imports.iter().filter(|glob| glob[0] != name);
            globs.find_map(|glob| match self.resolve_path(scope, glob, true, depth + 1) {
                Resolution::Module(source) => self.resolve_name(&source, name, prefers_module, depth + 1),
                _ => None,
            })
        })
    }
}

/// The top-level module that `file` belongs to.
fn get_layer(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

fn find_layer_index(layer: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&layer))
}

fn find_leaf_imports(layer: &str) -> Option<&'static [&'static str]> {
    LEAVES.iter().find(|(name, _)| *name == layer).map(|(_, imports)| *imports)
}

fn is_import_allowed(from: &str, to: &str) -> bool {
    if from == to || find_leaf_imports(to).is_some() {
        return true;
    }
    match find_leaf_imports(from) {
        Some(imports) => imports.contains(&to),
        // A module with no layer is reported once, not for each import.
        None => find_layer_index(from).zip(find_layer_index(to)).is_none_or(|(from, to)| from < to),
    }
}

/// Edges run from a file to the files that it uses, each labelled with one of the paths.
type ImportGraph<'a> = DiGraphMap<&'a str, &'a ItemPath>;

/// Describes the shortest cycle in each strongly connected component.
fn describe_cycles(graph: &ImportGraph) -> Vec<String> {
    let describe_component = |mut files: Vec<&str>| {
        files.sort();
        let edges = graph.all_edges().filter(|(from, to, _)| files.contains(from) && files.contains(to));
        let cycles = edges.filter_map(|(from, to, _)| astar(graph, to, |file| file == from, |_| 1, |_| 0));
        let (_, mut cycle) = cycles.min()?;
        cycle.push(cycle[0]);
        let steps =
            cycle.array_windows().map(|&[from, to]| format!("{from} uses {} from {to}", graph[(from, to)].join("::")));
        Some(format!("import cycle among {}: {}", files.join(", "), Vec::from_iter(steps).join("; ")))
    };
    tarjan_scc(graph).into_iter().filter_map(describe_component).collect()
}

/// One message for each violation in a source tree, sorted.
pub fn find_violations(read_source: ReadSource) -> Vec<String> {
    let tree = ModuleTree::parse(read_source);
    let mut graph = ImportGraph::new();
    let mut violations = BTreeSet::new();
    for (scope, module) in &tree.0 {
        let file = module.file.as_str();
        let layer = get_layer(file);
        if find_layer_index(layer).is_none() && find_leaf_imports(layer).is_none() {
            violations.insert(format!("module {layer} is in neither LAYERS nor LEAVES"));
        }
        if module.has_doc_hidden {
            violations.insert(format!("{file} has #[doc(hidden)]: document the item or make it private"));
        }
        for path in &module.references {
            if let Some(target) = tree.find_defining_file(scope, path).filter(|target| *target != file)
                && !graph.contains_edge(file, target)
            {
                graph.add_edge(file, target, path);
            }
        }
        for path in &module.inherent_impls {
            if let Some(target) = tree.find_defining_file(scope, path)
                && ![layer, GENERATED_MODULE].contains(&get_layer(target))
            {
                violations.insert(format!("{file} has an inherent impl of {} from {target}", path.join("::")));
            }
        }
    }
    for (from, to, path) in graph.all_edges() {
        if !is_import_allowed(get_layer(from), get_layer(to)) {
            violations.insert(format!("upward import: {from} uses {} from {to}", path.join("::")));
        }
    }
    violations.extend(describe_cycles(&graph));
    violations.into_iter().collect()
}

/// As [`find_violations`], for the files under `source_directory`.
pub fn find_directory_violations(source_directory: &Path) -> Vec<String> {
    find_violations(&|file| fs::read_to_string(source_directory.join(file)).ok())
}

#[test]
fn imports_run_one_way() {
    let violations = find_directory_violations(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(violations.is_empty(), "{} violations under src:\n{}", violations.len(), violations.join("\n"));
}

/// Analyses a small valid tree in which `overrides` replace or add files.
fn analyse_fixture(overrides: &[(&str, &str)]) -> Vec<String> {
    let files = [
        ("lib.rs", "mod model; mod sim; pub use model::Instance; pub use sim::{Solver as Rod, step};"),
        ("model.rs", "pub struct Instance; #[cfg(test)] mod tests { use crate::sim::Solver; }"),
        ("sim/mod.rs", "mod clock; mod step; pub use step::step; pub struct Solver(clock::Clock);"),
        ("sim/clock.rs", "use crate::Instance; pub struct Clock; impl From<Clock> for Instance {}"),
        ("sim/step.rs", "pub fn step(solver: super::Solver) {}"),
        ("bin/cowlick/main.rs", "mod command; fn main() { command::run(); }"),
        ("bin/cowlick/command.rs", "use cowlick::*; pub fn run() { step(Rod::new()); }"),
    ];
    find_violations(&|file| {
        overrides.iter().chain(&files).find(|(name, _)| *name == file).map(|(_, text)| (*text).into())
    })
}

#[test]
fn reexports_test_modules_and_trait_impls_are_allowed() {
    assert_eq!(analyse_fixture(&[]), [""; 0]);
}

#[test]
fn a_cycle_is_reported_with_each_of_its_edges() {
    assert_eq!(
        analyse_fixture(&[("sim/clock.rs", "use crate::{step}; pub struct Clock;")]),
        ["import cycle among sim/clock.rs, sim/mod.rs, sim/step.rs: \
          sim/clock.rs uses crate::step from sim/step.rs; \
          sim/step.rs uses super::Solver from sim/mod.rs; \
          sim/mod.rs uses clock::Clock from sim/clock.rs"]
    );
}

#[test]
fn a_cycle_is_found_through_macros_attributes_globs_and_module_aliases() {
    for text in [
        "pub fn run() { println!(\"{}\", crate::main()); }",
        "#[command(about = super::main())] pub fn run() {}",
        "use super::*; pub fn run() {}",
        "use crate::{self as root}; pub fn run() { root::main(); }",
    ] {
        let violations = analyse_fixture(&[("bin/cowlick/command.rs", text)]);
        assert!(
            matches!(&violations[..], [message] if message.starts_with("import cycle among bin/")),
            "{text}: {violations:?}"
        );
    }
}

#[test]
fn each_layering_rule_is_reported() {
    let upward_import = [("model.rs", "pub struct Instance(crate::Rod);"), ("sim/clock.rs", "pub struct Clock;")];
    assert_eq!(analyse_fixture(&upward_import), ["upward import: model.rs uses crate::Rod from sim/mod.rs"]);
    assert_eq!(
        analyse_fixture(&[("sim/step.rs", "use crate::Instance; impl Instance {} pub fn step() {}")]),
        ["sim/step.rs has an inherent impl of Instance from model.rs"]
    );
    assert_eq!(
        analyse_fixture(&[("model.rs", "pub struct Instance { #[doc(hidden)] pub seed: u32 }")]),
        ["model.rs has #[doc(hidden)]: document the item or make it private"]
    );
    assert_eq!(
        analyse_fixture(&[
            ("lib.rs", "mod error; mod gpu; mod misc;"),
            ("error.rs", "use crate::gpu::Gpu;"),
            ("gpu.rs", "pub struct Gpu;"),
            ("misc.rs", "")
        ]),
        ["module misc is in neither LAYERS nor LEAVES", "upward import: error.rs uses crate::gpu::Gpu from gpu.rs"]
    );
}
