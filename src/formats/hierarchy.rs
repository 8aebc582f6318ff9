//! The output of a reader: a transform hierarchy with curve sets at its nodes.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine3A, DAffine3};

use super::curves::CurveSet;
use super::error::{Limit, Result};

#[derive(Default)]
pub(super) struct FileContents {
    pub root: Arc<Node>,
    /// Converts the file's units and axes to metres and Y up. Identity if the format does not define them.
    pub to_world: DAffine3,
    pub states_units: bool,
    pub joint_names: Vec<String>,
    pub warnings: Vec<String>,
    pub sources: Vec<PathBuf>,
    /// The likely reason to report if the file has no curves.
    pub no_curves_hint: &'static str,
}

impl FileContents {
    /// The contents of a format with one curve set and no transform.
    pub fn from_set(set: CurveSet) -> Result<Self> {
        let root = Node::new(LocalState::default(), Some(set), Vec::new())?;
        Ok(Self { root, no_curves_hint: "it lists no strands", ..Self::default() })
    }
}

/// The transform and visibility of a node, which its descendants inherit.
#[derive(Clone, Copy, Default)]
pub(super) struct LocalState {
    pub transform: DAffine3,
    /// Whether the ancestors' transforms are ignored.
    pub resets_transform: bool,
    /// `None` inherits the parent's visibility.
    pub is_visible: Option<bool>,
}

/// Instances share nodes, so a file that exceeds a limit is rejected before any instance is expanded.
#[derive(Default)]
pub(super) struct Node {
    local: LocalState,
    curves: Option<CurveSet>,
    children: Vec<Arc<Node>>,
    // Totals over the node and its descendants.
    strand_count: usize,
    point_count: usize,
    object_count: usize,
    depth: usize,
}

/// One instance of a curve set, with its world transform.
pub(super) struct SetInstance<'a> {
    pub set: &'a CurveSet,
    pub transform: Affine3A,
    pub is_visible: bool,
}

impl Node {
    pub fn new(local: LocalState, curves: Option<CurveSet>, mut children: Vec<Arc<Node>>) -> Result<Arc<Self>> {
        children.retain(|child| child.has_curves());
        let curves = curves.filter(|set| !set.counts.is_empty());
        let sum_children = |get_count: fn(&Node) -> usize| children.iter().map(|child| get_count(child)).sum::<usize>();
        let strand_count = curves.as_ref().map_or(0, |set| set.counts.len());
        let point_count = curves.as_ref().map_or(0, |set| set.points.len());
        Ok(Arc::new(Self {
            strand_count: Limit::STRANDS.check(strand_count + sum_children(|child| child.strand_count))?,
            point_count: Limit::POINTS.check(point_count + sum_children(|child| child.point_count))?,
            object_count: Limit::OBJECTS
                .check(usize::from(strand_count > 0) + sum_children(|child| child.object_count))?,
            depth: Limit::NESTING.check(children.iter().map(|child| child.depth + 1).max().unwrap_or(0))?,
            local,
            curves,
            children,
        }))
    }

    /// Groups `children` under an identity node that does not count toward `Limit::NESTING`.
    pub fn from_children(children: Vec<Arc<Node>>) -> Result<Arc<Self>> {
        let mut group = Self::new(LocalState::default(), None, children)?;
        Arc::get_mut(&mut group).into_iter().for_each(|group| group.depth = group.depth.saturating_sub(1));
        Ok(group)
    }

    pub fn has_curves(&self) -> bool {
        self.strand_count > 0
    }

    /// Takes the curve set out of a hierarchy that has exactly one instance of one set.
    pub fn into_only_set(self: Arc<Self>) -> Option<CurveSet> {
        let Self { curves, mut children, .. } = Arc::into_inner(self)?;
        curves.or_else(|| children.pop()?.into_only_set())
    }

    /// Flattens the hierarchy into every instance of every set, in file order.
    pub fn flatten_instances(&self, to_world: DAffine3) -> Vec<SetInstance<'_>> {
        let mut instances = Vec::with_capacity(self.object_count);
        let mut stack = vec![(self, DAffine3::IDENTITY, true)];
        while let Some((node, parent_transform, is_parent_visible)) = stack.pop() {
            let LocalState { transform, resets_transform, is_visible } = node.local;
            let transform = if resets_transform { transform } else { parent_transform * transform };
            let is_visible = is_visible.unwrap_or(is_parent_visible);
            if let Some(set) = &node.curves {
                instances.push(SetInstance { set, transform: (to_world * transform).as_affine3a(), is_visible });
            }
            stack.extend(node.children.iter().rev().map(|child| (&**child, transform, is_visible)));
        }
        instances
    }
}
