//! Evaluates the curve sets of a file into one array of polylines.

use rayon::prelude::*;

use super::curves::Curve;
use super::error::{FormatErrorKind, Limit, Result, invalid};
use super::groom_file::GroomFile;
use super::hierarchy::{FileContents, SetInstance};
use super::in_place;
use super::statistics::CurveStatistics;
use super::tessellate::{FallbackAttributes, Tessellator, TransformedSet};
use crate::groom::Strands;

const CURVES_PER_TASK: usize = 128;

pub(super) fn evaluate_contents(contents: FileContents) -> Result<GroomFile> {
    let FileContents { root, to_world, joint_names, states_units, mut warnings, sources, no_curves_hint } = contents;
    let instances = root.flatten_instances(to_world);
    let is_single_instance = instances.len() == 1;
    let is_any_visible = instances.iter().any(|instance| instance.is_visible);
    let mut statistics = CurveStatistics::EMPTY;
    let mut invisible_count = 0;
    let mut sets = Vec::new();
    for SetInstance { set, transform, is_visible } in instances {
        statistics.accumulate(set, transform);
        match set.validate_counts() {
            // If every curve is invisible, read them all: the file was exported for them.
            _ if is_any_visible && !is_visible => invisible_count += set.counts.len(),
            Ok(()) => sets.push(TransformedSet::new(set, transform, &mut warnings)),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    if sets.is_empty() {
        return Err(match warnings.last() {
            Some(warning) => invalid!("holds no usable curves: {warning}"),
            None => FormatErrorKind::NoCurves(no_curves_hint),
        });
    } else if invisible_count > 0 {
        warnings.push(format!("ignored {invisible_count} curves that are marked as hidden, or as not for rendering"));
    }

    let empty_strands = create_empty_strands(&sets);
    let mut strands = if is_single_instance && in_place::is_supported(sets[0].curves) {
        let transform = sets[0].transform;
        in_place::convert_set(
            root.into_only_set().expect("a set with one instance has one owner"),
            transform,
            empty_strands,
        )
    } else {
        tessellate_sets(&sets, empty_strands)?
    };
    strands.joint_names = joint_names;

    let skipped = statistics.strands - invisible_count - strands.len();
    let reasons = "too few points for their basis, zero length, or coordinates that are NaN or out of range";
    if strands.is_empty() {
        return Err(invalid!("none of its {skipped} curves is usable: they have {reasons}"));
    } else if skipped > 0 {
        warnings.push(format!("skipped {skipped} of {} curves, which have {reasons}", statistics.strands));
    }
    warnings.sort();
    warnings.dedup();
    let states_z_up = to_world.matrix3.z_axis.y != 0.0;
    Ok(GroomFile { strands, statistics, skipped, states_units, states_z_up, warnings, sources })
}

/// Tessellates every curve of every set into new arrays.
fn tessellate_sets(sets: &[TransformedSet], empty_strands: Strands) -> Result<Strands> {
    let fallback = FallbackAttributes::new(sets);
    let mut strands = empty_strands.clone();
    let mut curves = sets.iter().flat_map(|set| set.curves.iter_curves().map(move |curve| (set, curve)));
    let tessellate_chunk = |curves: &[(&TransformedSet, Curve)]| {
        let mut tessellator = Tessellator::new(empty_strands.clone(), fallback);
        curves.iter().for_each(|(set, curve)| tessellator.push(set, curve));
        tessellator.strands
    };
    // Append the previous batch, while it is still in the CPU cache, in parallel with evaluating the next.
    let mut chunks = Vec::new();
    loop {
        let batch: Vec<_> = curves.by_ref().take(8 * CURVES_PER_TASK * rayon::current_num_threads()).collect();
        let append_previous = || chunks.drain(..).for_each(|chunk| strands.append(chunk));
        ((), chunks) =
            rayon::join(append_previous, || batch.par_chunks(CURVES_PER_TASK).map(tessellate_chunk).collect());
        Limit::POINTS.check(strands.points.len())?;
        if batch.is_empty() {
            return Ok(strands);
        }
    }
}

/// Empty strands with `Some` for each optional array that `sets` can fill.
fn create_empty_strands(sets: &[TransformedSet]) -> Strands {
    let any_set = |predicate: fn(&TransformedSet) -> bool| sets.iter().any(predicate);
    Strands {
        widths: any_set(|set| set.widths.is_some()).then(Vec::new),
        colours: any_set(|set| set.colours.is_some()).then(Vec::new),
        pinned: any_set(|set| !set.curves.pinned.is_empty()).then(Vec::new),
        root_uvs: (!any_set(|set| set.root_uvs.is_none())).then(Vec::new),
        groups: any_set(|set| set.groups.is_some()).then(Vec::new),
        guides: any_set(|set| set.guides.is_some()).then(Vec::new),
        skins: any_set(|set| !set.curves.skins.is_empty()).then(Vec::new),
        ..Strands::default()
    }
}
