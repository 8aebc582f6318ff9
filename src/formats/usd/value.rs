//! Converts `openusd` values to strings and numbers. An absent value converts to empty, and a type mismatch is an
//! error.

use bytemuck::{Pod, cast_slice, cast_vec};
use half::f16;
use openusd::sdf::{Value, ValueKind};

use crate::formats::error::{Result, invalid};

fn default_if_absent<T: Default>(value: &Value, expected: &str) -> Result<T> {
    match (value, ValueKind::from(value).type_name()) {
        (Value::None | Value::ValueBlock, _) => Ok(T::default()),
        (_, Some(type_name)) => Err(invalid!("has the type {type_name}, which cannot be read as {expected}")),
        (_, None) => Err(invalid!("cannot be read as {expected}")),
    }
}

pub fn to_text(value: Value) -> Result<String> {
    match value {
        Value::Token(token) => Ok(token.as_str().to_owned()),
        Value::String(text) => Ok(text),
        other => default_if_absent(&other, "a name"),
    }
}

pub fn to_texts(value: Value) -> Result<Vec<String>> {
    match value {
        Value::TokenVec(tokens) => Ok(tokens.iter().map(|token| token.as_str().to_owned()).collect()),
        Value::StringVec(names) => Ok(names),
        other => default_if_absent(&other, "a list of names"),
    }
}

/// Flattens a numeric value of any precision and shape. A quaternion's real part comes first.
pub fn to_doubles(value: Value) -> Result<Vec<f64>> {
    fn widen<Component: Pod + Into<f64>>(values: &[impl Pod]) -> Vec<f64> {
        cast_slice::<_, Component>(values).iter().map(|&component| component.into()).collect()
    }
    macro_rules! match_component_type {
        ($($component:ty: $($scalar:ident $array:ident),*;)*) => {
            Ok(match value {
                $($(
                    Value::$scalar(scalar) => widen::<$component>(&[scalar]),
                    Value::$array(array) => widen::<$component>(&array),
                )*)*
                Value::Int64(scalar) => vec![scalar as f64],
                Value::Int64Vec(array) => array.into_iter().map(|scalar| scalar as f64).collect(),
                Value::Uint64(scalar) => vec![scalar as f64],
                Value::Uint64Vec(array) => array.into_iter().map(|scalar| scalar as f64).collect(),
                Value::Bool(scalar) => vec![scalar.into()],
                Value::BoolVec(array) => array.into_iter().map(f64::from).collect(),
                other => default_if_absent(&other, "scalars or vectors of up to 3 components")?,
            })
        };
    }
    match_component_type! {
        u8: Uchar UcharVec;
        i32: Int IntVec, Vec2i Vec2iVec, Vec3i Vec3iVec;
        u32: Uint UintVec;
        f16: Half HalfVec, Vec2h Vec2hVec, Vec3h Vec3hVec, Quath QuathVec;
        f32: Float FloatVec, Vec2f Vec2fVec, Vec3f Vec3fVec, Quatf QuatfVec;
        f64: Double DoubleVec, Vec2d Vec2dVec, Vec3d Vec3dVec, Quatd QuatdVec, Matrix4d Matrix4dVec;
    }
}

pub fn to_floats(value: Value) -> Result<Vec<f32>> {
    Ok(match value {
        Value::FloatVec(numbers) => numbers,
        Value::Vec3fVec(vectors) => cast_vec(vectors),
        other => to_doubles(other)?.into_iter().map(|number| number as f32).collect(),
    })
}

/// Converts counts or indices. A negative value keeps its bit pattern, and so fails later range checks.
pub fn to_integers(value: Value) -> Result<Vec<u32>> {
    let to_integer = |number: f64| match number as i32 {
        integer if f64::from(integer) == number => Ok(integer.cast_unsigned()),
        _ => Err(invalid!("contains {number}, which is not a valid count or index")),
    };
    match value {
        Value::IntVec(numbers) => Ok(cast_vec(numbers)),
        other => to_doubles(other)?.into_iter().map(to_integer).collect(),
    }
}
