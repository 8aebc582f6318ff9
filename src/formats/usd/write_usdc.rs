//! Writes a layer in Pixar's binary (crate) encoding: a header, the values, six structural sections, and a table of
//! contents.

use std::borrow::Cow;
use std::io::{self, BufReader, Write};

use bytemuck::{Pod, cast_slice};

use super::curves_layer::{Layer, PRIM_NAME, TimeSamples, Value};
use super::value_rep::{ValueRep, type_code};

/// Version 0.8, which Pixar's library writes unless a layer needs a newer feature.
const SIGNATURE: &[u8; 16] = b"PXR-USDC\0\x08\0\0\0\0\0\0";
const HEADER_BYTES: usize = 88;

#[derive(Clone, Copy)]
enum SpecType {
    Attribute = 1,
    Prim = 6,
    Root = 7,
}

#[derive(Default)]
struct CrateWriter<'a> {
    /// The file offset of the end of `blocks`.
    end_offset: u64,
    /// Large arrays are borrowed.
    blocks: Vec<Cow<'a, [u8]>>,
    tokens: Vec<&'static str>,
    field_names: Vec<i32>,
    field_values: Vec<u64>,
    /// Each spec's field indices, terminated by -1.
    field_sets: Vec<i32>,
    /// Each spec's start index in `field_sets`, and its type.
    specs: Vec<(i32, SpecType)>,
}

pub fn write_usdc(file: &mut impl Write, layer: &Layer) -> io::Result<()> {
    // The time samples directly follow the header, and are copied from the scratch file.
    let frame_bytes = layer.samples.map_or(Ok(0), |samples| samples.arrays.metadata().map(|file| file.len()))?;
    let mut writer = CrateWriter { end_offset: HEADER_BYTES as u64 + frame_bytes, ..CrateWriter::default() };

    let mut fields: Vec<_> = layer.metadata.iter().map(|(name, value)| (*name, writer.pack_value(value))).collect();
    fields.push(("primChildren", writer.pack_tokens(&[PRIM_NAME])));
    writer.add_spec(SpecType::Root, &fields);
    let names: Vec<_> = layer.attributes.iter().map(|attribute| attribute.name).collect();
    let fields = [
        ("specifier", ValueRep::new(ValueRep::INLINED, type_code::SPECIFIER, 0)),
        ("typeName", writer.pack_token("BasisCurves")),
        ("properties", writer.pack_tokens(&names)),
    ];
    writer.add_spec(SpecType::Prim, &fields);
    for attribute in &layer.attributes {
        let is_uniform = matches!(attribute.value, Value::Token(_));
        let mut fields = vec![
            ("typeName", writer.pack_token(attribute.type_name)),
            ("variability", ValueRep::new(ValueRep::INLINED, type_code::VARIABILITY, is_uniform.into())),
            ("default", writer.pack_value(&attribute.value)),
        ];
        fields.extend(attribute.interpolation.map(|interpolation| ("interpolation", writer.pack_token(interpolation))));
        let samples = layer.samples.filter(|_| attribute.name == "points");
        fields.extend(samples.map(|samples| ("timeSamples", writer.pack_time_samples(samples, frame_bytes))));
        writer.add_spec(SpecType::Attribute, &fields);
    }
    let table_of_contents = writer.append_sections(&names);

    let mut header = [SIGNATURE, &table_of_contents.to_le_bytes()[..]].concat();
    header.resize(HEADER_BYTES, 0);
    file.write_all(&header)?;
    if let Some(samples) = layer.samples {
        io::copy(&mut BufReader::with_capacity(1 << 20, &samples.arrays), file)?;
    }
    writer.blocks.iter().try_for_each(|block| file.write_all(block))
}

impl<'a> CrateWriter<'a> {
    /// Appends a block, and returns its offset in the file.
    fn append_block(&mut self, block: Cow<'a, [u8]>) -> u64 {
        let offset = self.end_offset;
        self.end_offset += block.len() as u64;
        self.blocks.push(block);
        offset
    }

    fn append_values<T: Pod>(&mut self, values: &[T]) -> u64 {
        self.append_block(cast_slice(values).to_vec().into())
    }

    fn append_with_count(&mut self, count: usize, block: impl Into<Cow<'a, [u8]>>) -> u64 {
        let offset = self.append_values(&[count as u64]);
        self.append_block(block.into());
        offset
    }

    fn intern_token(&mut self, token: &'static str) -> i32 {
        if !self.tokens.contains(&token) {
            self.tokens.push(token);
        }
        self.tokens.iter().take_while(|&&interned| interned != token).count() as i32
    }

    fn pack_token(&mut self, token: &'static str) -> ValueRep {
        ValueRep::new(ValueRep::INLINED, type_code::TOKEN, self.intern_token(token) as u64)
    }

    fn pack_value(&mut self, value: &'a Value) -> ValueRep {
        match value {
            Value::Token(token) => self.pack_token(token),
            Value::Double(number) => ValueRep::new(0, type_code::DOUBLE, self.append_values(&[*number])),
            Value::Integers(numbers) => ValueRep::new(
                ValueRep::ARRAY,
                type_code::INT,
                self.append_with_count(numbers.len(), cast_slice(numbers)),
            ),
            Value::Floats(numbers, component_count) => {
                let element_type = [type_code::FLOAT, type_code::VEC2F, type_code::VEC3F][component_count - 1];
                ValueRep::new(
                    ValueRep::ARRAY,
                    element_type,
                    self.append_with_count(numbers.len() / component_count, cast_slice(numbers)),
                )
            }
        }
    }

    fn pack_tokens(&mut self, names: &[&'static str]) -> ValueRep {
        let tokens: Vec<_> = names.iter().map(|name| self.intern_token(name)).collect();
        ValueRep::new(0, type_code::TOKENS, self.append_with_count(tokens.len(), cast_slice(&tokens).to_vec()))
    }

    fn pack_time_samples(&mut self, samples: &TimeSamples, frame_bytes: u64) -> ValueRep {
        let times: Vec<f64> = samples.frames.iter().map(|&frame| frame.into()).collect();
        let count = times.len() as u64;
        let times =
            ValueRep::new(0, type_code::DOUBLES, self.append_with_count(times.len(), cast_slice(&times).to_vec()));
        // The times and the samples each follow a relative offset, here 8 bytes: the next word.
        let offset = self.append_values(&[8, times.0, 8, count]);
        for frame in 0..count {
            let frame_offset = HEADER_BYTES as u64 + frame * (frame_bytes / count);
            self.append_values(&[ValueRep::new(ValueRep::ARRAY, type_code::VEC3F, frame_offset).0]);
        }
        ValueRep::new(0, type_code::TIME_SAMPLES, offset)
    }

    fn add_spec(&mut self, spec_type: SpecType, fields: &[(&'static str, ValueRep)]) {
        self.specs.push((self.field_sets.len() as i32, spec_type));
        for &(name, value) in fields {
            let name = self.intern_token(name);
            self.field_sets.push(self.field_names.len() as i32);
            self.field_names.push(name);
            self.field_values.push(value.0);
        }
        self.field_sets.push(-1);
    }

    /// Appends the structural sections and the table of contents, and returns the latter's offset.
    fn append_sections(&mut self, attributes: &[&'static str]) -> u64 {
        // The paths are the root, the prim and its properties. A negative token index marks a property.
        let mut path_names = vec![0, self.intern_token(PRIM_NAME)];
        path_names.extend(attributes.iter().map(|name| -self.intern_token(name)));
        const CHILD_ONLY: i32 = -1;
        const SIBLING_ONLY: i32 = 0;
        const LEAF: i32 = -2;
        let jumps = [&[CHILD_ONLY; 2], &vec![SIBLING_ONLY; attributes.len() - 1][..], &[LEAF]].concat();
        let paths: Vec<i32> = (0..self.specs.len() as i32).collect();
        let (starts, spec_types): (Vec<_>, Vec<_>) =
            self.specs.iter().map(|&(start, spec_type)| (start, spec_type as i32)).unzip();
        let text = self.tokens.join("\0") + "\0";

        let encode_count = |count: usize| (count as u64).to_le_bytes().to_vec();
        let values = compress_bytes(cast_slice(&self.field_values));
        let sections = [
            (
                "TOKENS",
                vec![encode_count(self.tokens.len()), encode_count(text.len()), compress_bytes(text.as_bytes())],
            ),
            ("STRINGS", vec![encode_count(0)]),
            ("FIELDS", vec![encode_count(self.field_names.len()), compress_integers(&self.field_names), values]),
            ("FIELDSETS", vec![encode_count(self.field_sets.len()), compress_integers(&self.field_sets)]),
            (
                "PATHS",
                vec![
                    encode_count(paths.len()).repeat(2),
                    compress_integers(&paths),
                    compress_integers(&path_names),
                    compress_integers(&jumps),
                ],
            ),
            (
                "SPECS",
                vec![
                    encode_count(paths.len()),
                    compress_integers(&paths),
                    compress_integers(&starts),
                    compress_integers(&spec_types),
                ],
            ),
        ];
        let mut table_of_contents = Vec::new();
        for (name, parts) in &sections {
            let section = parts.concat();
            table_of_contents.extend(format!("{name:\0<16}").bytes());
            table_of_contents.extend_from_slice(cast_slice(&[self.append_values(&section), section.len() as u64]));
        }
        self.append_with_count(sections.len(), table_of_contents)
    }
}

/// Encodes a length, a zero byte that denotes a single chunk, and that chunk as an LZ4 block.
fn compress_bytes(bytes: &[u8]) -> Vec<u8> {
    let chunk = lz4_flex::block::compress(bytes);
    [&(chunk.len() as u64 + 1).to_le_bytes()[..], &[0], &chunk].concat()
}

/// Delta-encodes and compresses `numbers`: the most common delta (unused), a 2-bit width code per delta (3 means 32
/// bits), then the deltas.
fn compress_integers(numbers: &[i32]) -> Vec<u8> {
    let width_codes: Vec<u8> = numbers.chunks(4).map(|group| 0xff >> (8 - 2 * group.len())).collect();
    let deltas: Vec<i32> = [0].iter().chain(numbers).zip(numbers).map(|(previous, number)| number - previous).collect();
    compress_bytes(&[&[0; 4], &width_codes[..], cast_slice(&deltas)].concat())
}
