//! Reads the UsdGeom schemas of one prim, at its earliest time sample.

use std::collections::HashSet;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use openusd::sdf::Value;
use openusd::usd::Prim;

use super::attribute::{read_attribute, read_value};
use super::diagnostics::translate_error;
use super::value::{to_doubles, to_floats, to_integers, to_text, to_texts};
use crate::formats::curves::{Basis, CurveSet, Nurbs, Wrap, expand_indexed, group_components};
use crate::formats::error::{Limit, Result, invalid, quote_excerpt};
use crate::formats::hierarchy::LocalState;

pub fn read_curves(prim: &Prim, is_nurbs: bool) -> Result<CurveSet> {
    let mut set = CurveSet {
        name: prim.path().to_string(),
        points: group_components(read_attribute(prim, "points", to_floats)?),
        counts: read_attribute(prim, "curveVertexCounts", to_integers)?,
        ..CurveSet::default()
    };
    if is_nurbs {
        let mut nurbs = Nurbs {
            orders: read_attribute(prim, "order", to_integers)?,
            knots: read_attribute(prim, "knots", to_doubles)?,
            weights: read_attribute(prim, "pointWeights", to_doubles)?,
            ranges: read_attribute(prim, "ranges", to_doubles)?.as_chunks().0.to_vec(),
        };
        nurbs.normalise(&set.counts);
        set.basis = Basis::Nurbs(nurbs);
        set.wrap = Wrap::Pinned;
    } else {
        (set.basis, set.wrap) = read_basis_and_wrap(prim)?;
    }
    read_primvars(prim, &mut set)?;
    Ok(set)
}

fn read_basis_and_wrap(prim: &Prim) -> Result<(Basis, Wrap)> {
    let make_unknown_token_error = |attribute, value, expected| {
        invalid!("{} has the {attribute} {}, not {expected}", prim.path(), quote_excerpt(value))
    };
    let curve_type = read_attribute(prim, "type", to_text)?;
    let basis = read_attribute(prim, "basis", to_text)?;
    let wrap = read_attribute(prim, "wrap", to_text)?;
    let basis = match (curve_type.as_str(), basis.as_str()) {
        ("linear", _) => Basis::Linear,
        ("" | "cubic", "" | "bezier") => Basis::Bezier,
        ("" | "cubic", "bspline") => Basis::BSpline,
        ("" | "cubic", "catmullRom") => Basis::CatmullRom,
        ("" | "cubic", "hermite") => Basis::Hermite,
        ("" | "cubic", "power") => Basis::Power,
        ("" | "cubic", basis) => return Err(make_unknown_token_error("basis", basis, "bezier, bspline or catmullRom")),
        (curve_type, _) => return Err(make_unknown_token_error("type", curve_type, "linear or cubic")),
    };
    let wrap = match wrap.as_str() {
        "" | "nonperiodic" => Wrap::Open,
        "periodic" => Wrap::Periodic,
        "pinned" => Wrap::Pinned,
        wrap => return Err(make_unknown_token_error("wrap", wrap, "nonperiodic, periodic or pinned")),
    };
    Ok((basis, wrap))
}

/// A primvar with unusable values is ignored with a warning. One that cannot be decoded is an error.
fn read_primvars(prim: &Prim, set: &mut CurveSet) -> Result<()> {
    let names: HashSet<_> =
        prim.property_names().map_err(translate_error)?.iter().map(|name| name.as_str().to_owned()).collect();
    let mut result = Ok(());
    let mut read_or_none = |name: &str| {
        read_value(prim, name).unwrap_or_else(|error| {
            result = Err(error);
            Value::None
        })
    };
    let mut widths_vary_linearly = false;
    set.read_attributes(|name, component_count| {
        for attribute in [format!("primvars:{name}"), name.to_owned()].iter().filter(|name| names.contains(*name)) {
            let numbers = to_floats(read_or_none(attribute))?;
            if numbers.is_empty() {
                continue;
            } else if name.contains("width") {
                let interpolation =
                    prim.attribute(attribute.as_str()).get_metadata("interpolation").map_err(translate_error)?;
                widths_vary_linearly =
                    interpolation.is_some_and(|value| to_text(value).is_ok_and(|text| text == "varying"));
            }
            let indices = to_integers(read_or_none(&format!("{attribute}:indices")));
            let indices = indices.map_err(|error| invalid!("has a list of indices that {error}"))?;
            return if indices.is_empty() { Ok(numbers) } else { expand_indexed(&numbers, component_count, &indices) };
        }
        Ok(Vec::new())
    });
    set.widths_vary_linearly = widths_vary_linearly;
    result
}

pub fn read_local_state(prim: &Prim) -> Result<LocalState> {
    let mut local = LocalState::default();
    let is_guide_or_proxy = matches!(read_attribute(prim, "purpose", to_text)?.as_str(), "guide" | "proxy");
    if is_guide_or_proxy || read_attribute(prim, "visibility", to_text)? == "invisible" {
        local.is_visible = Some(false);
    }
    for entry in read_attribute(prim, "xformOpOrder", to_texts)? {
        if entry == "!resetXformStack!" {
            local.transform = DAffine3::IDENTITY;
            local.resets_transform = true;
            continue;
        }
        let name = entry.trim_start_matches("!invert!");
        let numbers = read_attribute(prim, name, to_doubles)?;
        // An xform op that is listed but has no value is the identity.
        if !numbers.is_empty() {
            let op_transform = evaluate_xform_op(name.split(':').nth(1).unwrap_or(name), &numbers);
            let op_transform = op_transform.ok_or_else(|| {
                invalid!("{}.{name} is not a known xform op, or its value has the wrong type", prim.path())
            })?;
            local.transform *= if name == entry { op_transform } else { op_transform.inverse() };
        }
    }
    Ok(local)
}

fn evaluate_xform_op(op_name: &str, numbers: &[f64]) -> Option<DAffine3> {
    let (op_type, axes) = op_name.split_at(op_name.find(char::is_uppercase).unwrap_or(op_name.len()));
    let axes: Vec<usize> = axes.chars().map(|axis| "XYZ".find(axis)).collect::<Option<_>>()?;
    let to_vector = |default: f64| match (numbers, &axes[..]) {
        (&[x, y, z], _) => Some(DVec3::new(x, y, z)),
        (&[number], &[axis]) => Some(DVec3::from_array([0, 1, 2].map(|i| if i == axis { number } else { default }))),
        _ => None,
    };
    Some(match op_type {
        "translate" => DAffine3::from_translation(to_vector(0.0)?),
        "scale" => DAffine3::from_scale(to_vector(1.0)?),
        // The angles are always stored as X, Y, Z; the op's name gives the order in which they are applied.
        "rotate" => {
            let degrees = to_vector(0.0)?;
            let rotations = axes.iter().map(|&i| DAffine3::from_axis_angle(DVec3::AXES[i], degrees[i].to_radians()));
            rotations.fold(DAffine3::IDENTITY, |product, rotation| rotation * product)
        }
        "orient" => DAffine3::from_quat(to_quaternion(numbers.first_chunk()?)),
        "transform" => DAffine3::from_mat4(DMat4::from_cols_array(numbers.first_chunk()?)),
        _ => return None,
    })
}

fn to_quaternion(&[w, x, y, z]: &[f64; 4]) -> DQuat {
    DQuat::from_vec4(glam::dvec4(x, y, z, w).normalize_or(glam::DVec4::W))
}

/// Reads the prototype index, transform and visibility of each instance of a point instancer.
pub fn read_instances(prim: &Prim) -> Result<Vec<(u32, LocalState)>> {
    let read_doubles = |name: &str| read_attribute(prim, name, to_doubles);
    let prototype_indices = read_attribute(prim, "protoIndices", to_integers)?;
    Limit::OBJECTS.check(prototype_indices.len())?;
    let positions = read_doubles("positions")?;
    let scales = read_doubles("scales")?;
    let ids = read_doubles("ids")?;
    let orientations = Some(read_doubles("orientationsf")?)
        .filter(|orientations| !orientations.is_empty())
        .map_or_else(|| read_doubles("orientations"), Ok)?;
    let invisible_ids: HashSet<i64> = read_doubles("invisibleIds")?.into_iter().map(|id| id as i64).collect();
    let create_instance = |(index, prototype): (usize, u32)| {
        let get_vector = |components: &[f64]| components.as_chunks().0.get(index).copied().map(DVec3::from_array);
        let transform = DAffine3::from_scale_rotation_translation(
            get_vector(&scales).unwrap_or(DVec3::ONE),
            orientations.as_chunks().0.get(index).map_or(DQuat::IDENTITY, to_quaternion),
            get_vector(&positions).unwrap_or_default(),
        );
        let id = ids.get(index).map_or(index as i64, |&id| id as i64);
        let is_visible = invisible_ids.contains(&id).then_some(false);
        (prototype, LocalState { transform, resets_transform: false, is_visible })
    };
    Ok(prototype_indices.into_iter().enumerate().map(create_instance).collect())
}
