//! A prim's attributes at their earliest time.

use openusd::sdf::{Value, ValueTypeName};
use openusd::usd::{Attribute, Prim, TimeCode};

use super::diagnostics::translate_error;
use super::preprocess_usda::unescape_name;
use crate::formats::error::{FormatErrorKind, Result, invalid, quote_excerpt};

/// [`Value::None`] if the attribute is absent.
pub fn read_value(prim: &Prim, name: &str) -> Result<Value> {
    let attribute = prim.attribute(name);
    match attribute.get_at(TimeCode::EARLIEST).map_err(translate_error)? {
        Some(Value::UnregisteredValue(_)) => Err(make_unknown_type_error(&attribute)),
        value => Ok(value.unwrap_or(Value::None)),
    }
}

/// Reads an attribute and applies `convert` to it.
pub fn read_attribute<T>(prim: &Prim, name: &str, convert: fn(Value) -> Result<T>) -> Result<T> {
    convert(read_value(prim, name)?).map_err(|error| invalid!("{}.{name} {error}", prim.path()))
}

fn make_unknown_type_error(attribute: &Attribute) -> FormatErrorKind {
    // The composed type name comes from the schema, so look up the authored one in the property stack.
    let authored_types = attribute.property_stack().into_iter().flatten().filter_map(|site| {
        let layer = attribute.stage().layer(&site.layer)?;
        layer.data().try_field(&site.path, "typeName").ok()??.into_owned().try_as_token()
    });
    let name = authored_types.map(|name| name.as_str().to_owned()).find(|name| ValueTypeName::find(name).is_none());
    invalid!(
        "{} has the type {}, which is not a USD type",
        attribute.path(),
        quote_excerpt(&unescape_name(&name.unwrap_or_default()))
    )
}
