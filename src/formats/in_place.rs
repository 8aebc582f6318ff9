//! Converts one set of open polylines to strands in place. Copying the arrays would take longer than reading the file.

use std::iter::repeat_n;
use std::mem::take;

use glam::Affine3A;
use rayon::prelude::*;

use super::curves::{Basis, CurveSet, Scope, Wrap};
use super::tessellate::{TransformedSet, clamp_attribute, is_usable_strand};
use crate::groom::Strands;
use crate::groom::strands::POINTS_PER_TASK;

pub(super) fn is_supported(set: &CurveSet) -> bool {
    matches!(set.basis, Basis::Linear) && set.wrap != Wrap::Periodic
}

/// `strands` must be empty, with `Some` for each optional array to fill.
pub(super) fn convert_set(mut set: CurveSet, transform: Affine3A, mut strands: Strands) -> Strands {
    let TransformedSet { widths, colours, .. } = TransformedSet::new(&set, transform, &mut Vec::new());
    strands.widths = widths.map(|scope| expand_per_point(take(&mut set.widths), scope, &set));
    strands.colours = colours.map(|scope| expand_per_point(take(&mut set.colours), scope, &set));
    strands.pinned = strands.pinned.map(|_| take(&mut set.pinned));
    strands.points = take(&mut set.points);
    strands.ends = set.iter_curves().map(|curve| curve.points.end as u32).collect();
    strands.transform(transform);
    if let Some(widths) = &mut strands.widths {
        widths.par_iter_mut().with_min_len(POINTS_PER_TASK).for_each(|width| *width = clamp_attribute(*width));
    }
    if let Some(colours) = &mut strands.colours {
        colours.par_iter_mut().with_min_len(POINTS_PER_TASK).for_each(|colour| *colour = colour.map(clamp_attribute));
    }

    let is_usable: Vec<bool> =
        (0..strands.len()).into_par_iter().map(|index| is_usable_strand(strands.strand(index))).collect();
    let transformed_set = TransformedSet::new(&set, transform, &mut Vec::new());
    strands.ends.clear();
    let mut end = 0;
    for curve in set.iter_curves().filter(|curve| is_usable[curve.index]) {
        if curve.points.start != end {
            strands.points.copy_within(curve.points.clone(), end);
            strands.widths.iter_mut().for_each(|widths| widths.copy_within(curve.points.clone(), end));
            strands.colours.iter_mut().for_each(|colours| colours.copy_within(curve.points.clone(), end));
            strands.pinned.iter_mut().for_each(|pinned| pinned.copy_within(curve.points.clone(), end));
        }
        end += curve.points.len();
        strands.ends.push(end as u32);
        transformed_set.push_strand_attributes(&curve, &mut strands);
    }
    strands.points.truncate(end);
    strands.widths.iter_mut().for_each(|widths| widths.truncate(end));
    strands.colours.iter_mut().for_each(|colours| colours.truncate(end));
    strands.pinned.iter_mut().for_each(|pinned| pinned.truncate(end));
    strands
}

fn expand_per_point<T: Copy + Send>(values: Vec<T>, scope: Scope, set: &CurveSet) -> Vec<T> {
    match scope {
        Scope::Vertex => values,
        Scope::Constant => rayon::iter::repeat_n(values[0], set.points.len()).collect(),
        Scope::Uniform | Scope::Varying => {
            let mut expanded = Vec::with_capacity(set.points.len());
            for curve in set.iter_curves() {
                match curve.slice_attribute(&values, scope) {
                    &[value] => expanded.extend(repeat_n(value, curve.points.len())),
                    values => expanded.extend_from_slice(values),
                }
            }
            expanded
        }
    }
}
