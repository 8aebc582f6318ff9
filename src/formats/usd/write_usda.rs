//! Writes a layer in the text encoding, `.usda`.

use std::fmt::Debug;
use std::io::{self, BufReader, Read, Write};

use bytemuck::cast_slice_mut;

use super::curves_layer::{Attribute, Layer, PRIM_NAME, Value};
use crate::formats::OutputFile;
use crate::formats::parallel_format::format_in_parallel;

pub fn write_usda(file: &mut OutputFile, layer: &Layer) -> io::Result<()> {
    writeln!(file, "#usda 1.0\n(")?;
    for (name, value) in &layer.metadata {
        write!(file, "    {name} = ")?;
        write_value(file, value)?;
        writeln!(file)?;
    }
    writeln!(file, ")\n\ndef BasisCurves \"{PRIM_NAME}\"\n{{")?;
    for Attribute { name, type_name, interpolation, value } in &layer.attributes {
        let variability = if matches!(value, Value::Token(_)) { "uniform " } else { "" };
        let metadata =
            interpolation.map(|interpolation| format!(" (interpolation = \"{interpolation}\")")).unwrap_or_default();
        write!(file, "    {variability}{type_name} {name} = ")?;
        write_value(file, value)?;
        writeln!(file, "{metadata}")?;
    }
    if let Some(samples) = layer.samples {
        writeln!(file, "    point3f[] points.timeSamples = {{")?;
        let mut arrays = BufReader::new(&samples.arrays);
        for frame in &samples.frames {
            let mut count = [0_u64];
            arrays.read_exact(cast_slice_mut(&mut count))?;
            let mut numbers = vec![0.0; 3 * count[0] as usize];
            arrays.read_exact(cast_slice_mut(&mut numbers))?;
            write!(file, "        {frame}: ")?;
            write_value(file, &Value::Floats(numbers.into(), 3))?;
            writeln!(file, ",")?;
        }
        writeln!(file, "    }}")?;
    }
    writeln!(file, "}}")
}

fn write_value(file: &mut OutputFile, value: &Value) -> io::Result<()> {
    match value {
        Value::Token(token) => write!(file, "\"{token}\""),
        Value::Double(number) => write!(file, "{number}"),
        Value::Integers(numbers) => write_list(file, numbers, |number| number.cast_signed()),
        Value::Floats(numbers, 1) => write_list(file, numbers, |&number| number),
        Value::Floats(numbers, 2) => write_list(file, numbers.as_chunks().0, |&[x, y]| (x, y)),
        Value::Floats(numbers, _) => write_list(file, numbers.as_chunks().0, |&[x, y, z]| (x, y, z)),
    }
}

/// Rust's `Debug` format for numbers and tuples is valid USD syntax.
fn write_list<T: Sync, Literal: Debug>(
    file: &mut OutputFile,
    list: &[T],
    to_literal: fn(&T) -> Literal,
) -> io::Result<()> {
    write!(file, "[")?;
    format_in_parallel(file, list.len(), |text, index| {
        write!(text, "{}{:?}", if index == 0 { "" } else { ", " }, to_literal(&list[index]))
    })?;
    write!(file, "]")
}
