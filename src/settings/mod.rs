//! Schemas of settings structs: keys, units, ranges and presets.
//!
//! A setting is a field of a struct that derives `JsonSchema`. Validation, scene files, the viewer's forms and the key
//! reference all read that one declaration through [`ValueSchema`]. A field may carry these extensions to JSON Schema,
//! which the methods of [`Table`] evaluate:
//!
//! | `#[schemars(extend(..))]` | Meaning |
//! | --- | --- |
//! | `"x-when" = {"solver": ["rod"]}` | The field applies only while a sibling has one of these values |
//! | `"x-needs" = ["file"]` | The field applies only while one of these siblings is set |
//! | `"x-excludes" = ["melanin"]` | The field and each of these siblings are mutually exclusive |
//! | `"x-presets" = expand_presets::<T, P>()` | On a field named `preset`: the table that each preset expands to |

mod check;
mod error;
mod rules;
mod schema;
mod suggestions;

pub use check::check;
pub use error::{Key, SettingError};
pub use schema::{Choice, Range, Setting, Table, ValueSchema, expand_presets};
