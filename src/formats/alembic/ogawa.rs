//! Alembic's objects and properties in the Ogawa container, which is a tree of groups with blocks of data as leaves.
//!
//! The `ogawa-rs` crate panics on animated files and on flags, which ordinary exports have.

use std::fmt;
use std::path::Path;

use bytemuck::Pod;
use half::f16;

use crate::formats::binary_reader::{BinaryFile, ByteCursor};
use crate::formats::error::{FormatErrorKind, Limit, Result, invalid, quote_excerpt};

/// Set in a child reference that points to data rather than a group. The other bits are the offset, or 0 if it is
/// empty.
const DATA_FLAG: u64 = 1 << 63;
/// Each sample starts with one hash, and each block of object headers ends with two.
const HASH_BYTES: usize = 16;

pub struct Archive {
    file: BinaryFile,
    /// Bytes that may still be read. Equal arrays are deduplicated, so reads can total more than the file size.
    read_budget: u64,
}

#[derive(Clone, Default)]
pub struct Object {
    pub name: String,
    /// The file offset of its group, which also identifies the object.
    pub group: u64,
}

pub struct Property {
    name: String,
    group: u64,
    /// Alembic's plain-old-data type code, or `None` for a compound property.
    pod_type: Option<u32>,
    /// Components per element.
    pub extent: usize,
}

/// The properties of an object or of a compound.
#[derive(Default)]
pub struct Compound(Vec<Property>);

impl Compound {
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.0.iter().find(|property| property.name == name)
    }
}

fn make_corrupt_error(detail: fmt::Arguments) -> FormatErrorKind {
    invalid!("is a corrupt Alembic file: {detail}")
}

impl Archive {
    /// Returns the archive and its top object.
    pub fn open(path: &Path) -> Result<(Self, Object)> {
        let mut file = BinaryFile::open(path)?;
        let read_budget = (1 << 29) + 16 * file.remaining();
        match file.read_value::<[u8; 8]>("header")? {
            [b'O', b'g', b'a', b'w', b'a', 0xff, ..] => {}
            [b'O', b'g', b'a', b'w', b'a', ..] => return Err(invalid!("is incomplete: its export was interrupted")),
            [0x89, b'H', b'D', b'F', ..] => {
                return Err(invalid!(
                    "is Alembic in the old HDF5 container: export the curves with the file format set to Ogawa, \
                     or run `abcconvert -toOgawa`"
                ));
            }
            header => {
                let signature = header[..5].escape_ascii();
                return Err(invalid!("is not an Alembic file: its signature is \"{signature}\", not \"Ogawa\""));
            }
        }
        let root = file.read_value("header")?;
        let mut archive = Self { file, read_budget };
        let children = archive.read_group(root)?;
        let [_, _, top, ..] = children[..] else {
            return Err(make_corrupt_error(format_args!(
                "the root group has {} children, expected at least 3",
                children.len()
            )));
        };
        Ok((archive, Object { name: String::new(), group: top }))
    }

    fn read_array<T: Pod>(&mut self, count: u64) -> Result<Vec<T>> {
        let values: Vec<T> = self.file.read_array(count as usize, "Alembic data")?;
        let remaining = self.read_budget.checked_sub(size_of_val(values.as_slice()) as u64 + 64);
        self.read_budget = remaining
            .ok_or_else(|| invalid!("references the same data too many times: export repeated objects as instances"))?;
        Ok(values)
    }

    /// Seeks to a child's contents, and returns their length: children for a group, bytes for data. `expected_flag` is
    /// `DATA_FLAG` or 0.
    fn seek_child(&mut self, child: u64, expected_flag: u64) -> Result<u64> {
        match child & !DATA_FLAG {
            0 => Ok(0),
            offset if child & DATA_FLAG == expected_flag => self.file.seek(offset)?.read_value("Alembic data"),
            offset => {
                Err(make_corrupt_error(format_args!("the child at offset {offset} has the wrong group/data flag")))
            }
        }
    }

    fn read_group(&mut self, child: u64) -> Result<Vec<u64>> {
        let count = self.seek_child(child, 0)?;
        self.read_array(count)
    }

    fn read_data<T: Pod>(&mut self, child: u64, skip_bytes: usize) -> Result<Vec<T>> {
        let size = self.seek_child(child, DATA_FLAG)?;
        self.read_array::<u8>(size.min(skip_bytes as u64))?;
        self.read_array(size.saturating_sub(skip_bytes as u64) / size_of::<T>() as u64)
    }

    /// Reads an object's properties and children.
    pub fn read_object(&mut self, object: &Object) -> Result<(Compound, Vec<Object>)> {
        let group = self.read_group(object.group)?;
        let [properties, ref groups @ .., headers] = group[..] else { return Ok(Default::default()) };
        Limit::OBJECTS.check(groups.len())?;
        let headers = self.read_data(headers, 0)?;
        let mut headers = ByteCursor(&headers[..headers.len().saturating_sub(2 * HASH_BYTES)]);
        let mut children = Vec::new();
        for &group in groups {
            let length: u32 = headers.read_value()?;
            children.push(Object { name: headers.read_string(length as usize)?, group });
            if headers.read_value::<u8>()? == 0xff {
                let length: u32 = headers.read_value()?;
                headers.read_bytes(length as usize)?;
            }
        }
        Ok((self.read_properties(properties)?, children))
    }

    fn read_properties(&mut self, group: u64) -> Result<Compound> {
        let group = self.read_group(group)?;
        let Some((&headers, groups)) = group.split_last() else { return Ok(Compound::default()) };
        let headers = self.read_data(headers, 0)?;
        let mut headers = ByteCursor(&headers);
        let mut properties = Vec::new();
        for &group in groups {
            let info: u32 = headers.read_value()?;
            let extract_bits = |first_bit: u32, count: u32| (info >> first_bit) & ((1 << count) - 1);
            let read_integer = |headers: &mut ByteCursor| -> Result<usize> {
                Ok(headers
                    .read_bytes(1 << extract_bits(2, 2))?
                    .iter()
                    .rev()
                    .fold(0, |number, &byte| number << 8 | byte as usize))
            };
            let is_compound = extract_bits(0, 2) == 0;
            // Skip the sample count, the first and last changed sample index, and the time sampling index.
            for _ in 0..if is_compound { 0 } else { 1 + 2 * extract_bits(9, 1) + extract_bits(8, 1) } {
                read_integer(&mut headers)?;
            }
            let length = read_integer(&mut headers)?;
            let name = headers.read_string(length)?;
            if extract_bits(20, 8) == 0xff {
                let length = read_integer(&mut headers)?;
                headers.read_bytes(length)?;
            }
            let pod_type = (!is_compound).then_some(extract_bits(4, 4));
            properties.push(Property { name, group, pod_type, extent: extract_bits(12, 8) as usize });
        }
        Ok(Compound(properties))
    }

    /// Reads the children of a compound property. Empty if `property` is absent or not a compound.
    pub fn read_compound(&mut self, property: Option<&Property>) -> Result<Compound> {
        self.read_properties(
            property.filter(|property| property.pod_type.is_none()).map_or(0, |property| property.group),
        )
    }

    fn read_first_sample<T: Pod>(&mut self, property: &Property) -> Result<Vec<T>> {
        let sample =
            if self.seek_child(property.group, 0)? == 0 { 0 } else { self.file.read_value("Alembic sample")? };
        self.read_data(sample, HASH_BYTES)
    }

    /// Reads the first sample of a string property.
    pub fn read_string(&mut self, property: &Property) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.read_first_sample(property)?).trim_end_matches('\0').to_owned())
    }

    /// Reads the first sample of a numeric property, converted to `T`. Empty if `property` is absent or a compound.
    pub fn read_numbers<T: Number>(&mut self, property: Option<&Property>) -> Result<Vec<T>> {
        let Some(property @ &Property { pod_type: Some(pod_type), .. }) = property else { return Ok(Vec::new()) };
        match pod_type {
            _ if pod_type == T::POD_TYPE => self.read_first_sample(property),
            0 | 1 => self.read_converted::<u8, T>(property, f64::from),
            2 => self.read_converted::<i8, T>(property, f64::from),
            3 => self.read_converted::<u16, T>(property, f64::from),
            4 => self.read_converted::<i16, T>(property, f64::from),
            5 => self.read_converted::<u32, T>(property, f64::from),
            6 => self.read_converted::<i32, T>(property, f64::from),
            7 | 8 => self.read_converted::<i64, T>(property, |number| number as f64),
            9 => self.read_converted::<f16, T>(property, f64::from),
            10 => self.read_converted::<f32, T>(property, f64::from),
            11 => self.read_converted::<f64, T>(property, f64::from),
            12 | 13 => {
                Err(invalid!("has strings in property {}, which must be numeric", quote_excerpt(&property.name)))
            }
            _ => Err(make_corrupt_error(format_args!(
                "property {} has the unknown data type {pod_type}",
                quote_excerpt(&property.name)
            ))),
        }
    }

    fn read_converted<S: Pod, T: Number>(&mut self, property: &Property, to_f64: impl Fn(S) -> f64) -> Result<Vec<T>> {
        Ok(self.read_first_sample(property)?.into_iter().map(|number| T::from_f64(to_f64(number))).collect())
    }
}

/// A numeric type that properties can be converted to.
pub trait Number: Pod {
    /// Alembic's plain-old-data type code.
    const POD_TYPE: u32;
    fn from_f64(number: f64) -> Self;
}

impl Number for u32 {
    const POD_TYPE: u32 = 5;
    fn from_f64(number: f64) -> Self {
        number as i64 as Self
    }
}

impl Number for f32 {
    const POD_TYPE: u32 = 10;
    fn from_f64(number: f64) -> Self {
        number as Self
    }
}

impl Number for f64 {
    const POD_TYPE: u32 = 11;
    fn from_f64(number: f64) -> Self {
        number
    }
}
