//! Validates a binary layer before `openusd` reads it. `openusd` allocates, indexes and recurses by the file's counts
//! without checks, so one corrupt count could abort the process.

use std::fmt::Display;

use super::value_rep::{ValueRep, type_code};
use crate::formats::binary_reader::ByteCursor;
use crate::formats::error::{FormatErrorKind, Limit, Result, invalid};

/// The newest format version that `openusd` reads, as major and minor.
const MAX_VERSION: [u8; 2] = [0, 12];

fn make_corrupt_error(field: &str, value: impl Display) -> FormatErrorKind {
    invalid!("is a corrupt binary USD file: invalid {field} ({value})")
}

/// `field` and `value` describe what was checked, for the message.
fn ensure_valid(is_valid: bool, field: &str, value: impl Display) -> Result<()> {
    if is_valid { Ok(()) } else { Err(make_corrupt_error(field, value)) }
}

/// Fails unless every index is less than `table_length`.
fn validate_indices(indices: impl IntoIterator<Item = usize>, table_length: usize, field: &str) -> Result<()> {
    indices.into_iter().try_for_each(|index| ensure_valid(index < table_length, field, index))
}

/// Validates the layer, and trims each attribute's time samples to the first: `openusd` would decode every frame of a
/// cache to return one.
pub fn validate_and_trim(bytes: &mut [u8]) -> Result<()> {
    let layer = Layer(bytes);
    let minor_version = layer.read_minor_version()?;
    let Tables { token_count, string_count, path_count, fields } = layer.validate_sections()?;
    let step_budget = layer.max_element_count();
    let mut validator = ValueValidator {
        layer,
        minor_version,
        token_count,
        string_count,
        path_count,
        step_budget,
        sample_count_offsets: Vec::new(),
    };
    for &field in fields.as_chunks().0 {
        validator.validate_value(ValueRep(u64::from_le_bytes(field)), 0)?;
    }
    for offset in validator.sample_count_offsets {
        bytes[offset..][..8].copy_from_slice(&1_u64.to_le_bytes());
    }
    Ok(())
}

/// The lengths of the tables that values index, and each field's `ValueRep` as bytes.
struct Tables {
    token_count: usize,
    string_count: usize,
    path_count: usize,
    fields: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Layer<'a>(&'a [u8]);

impl<'a> Layer<'a> {
    fn cursor_at(self, offset: u64) -> Result<ByteCursor<'a>> {
        let size = self.0.len();
        self.0
            .get(offset as usize..)
            .map(ByteCursor)
            .ok_or_else(|| invalid!("is truncated or corrupt: offset {offset} is beyond its {size} bytes"))
    }

    fn get_offset(self, cursor: ByteCursor) -> usize {
        self.0.len() - cursor.0.len()
    }

    /// Reads a relative offset at `cursor`, and returns a cursor at its target.
    fn follow_offset(self, mut cursor: ByteCursor) -> Result<ByteCursor<'a>> {
        self.cursor_at((self.get_offset(cursor) as u64).wrapping_add(cursor.read_value()?))
    }

    /// The maximum element count of any compressed array.
    fn max_element_count(self) -> usize {
        self.0.len() + (1 << 24)
    }

    /// Decompresses an LZ4 block to at most `max_size` bytes.
    fn decompress_block(self, cursor: &mut ByteCursor, max_size: usize) -> Result<Vec<u8>> {
        let length: u64 = cursor.read_value()?;
        // Only blocks of over 2 GB have several chunks.
        let [0, block @ ..] = cursor.read_bytes(length as usize)? else {
            return Err(make_corrupt_error("LZ4 block length or chunk count", length));
        };
        ensure_valid(max_size <= 9 * self.max_element_count(), "decompressed size", max_size)?;
        lz4_flex::block::decompress(block, max_size)
            .map_err(|_| make_corrupt_error("LZ4 block", format_args!("{length} bytes")))
    }

    /// Decompresses delta-encoded integers of `size` bytes: the most common delta, a 2-bit width code per integer, then
    /// the other deltas.
    fn decompress_integers(self, cursor: &mut ByteCursor, count: usize, size: usize) -> Result<Vec<i32>> {
        ensure_valid(count <= self.max_element_count(), "integer count", count)?;
        let block = self.decompress_block(cursor, size + count.div_ceil(4) + size * count)?;
        let sign_extend = |bytes: &[u8]| {
            let high_byte = i32::from(bytes[bytes.len() - 1].cast_signed());
            bytes.iter().rev().skip(1).fold(high_byte, |number, &byte| number << 8 | i32::from(byte))
        };
        if count == 0 {
            return Ok(Vec::new());
        }
        let mut cursor = ByteCursor(&block);
        let common_delta = sign_extend(cursor.read_bytes(size)?);
        let width_codes = cursor.read_bytes(count.div_ceil(4))?;
        let mut integers = Vec::with_capacity(count);
        let mut sum = 0_i32;
        for index in 0..count {
            let width_code = (width_codes[index / 4] >> (index % 4 * 2)) & 3;
            sum = sum.wrapping_add(if width_code == 0 {
                common_delta
            } else {
                sign_extend(cursor.read_bytes(size >> (3 - width_code))?)
            });
            integers.push(sum);
        }
        Ok(integers)
    }

    fn read_minor_version(self) -> Result<u8> {
        match self.cursor_at(8)?.read_value::<[u8; 2]>()? {
            [0, minor @ ..4] => {
                Err(invalid!("is in version 0.{minor} of binary USD, from before 2018: save it again with `usdcat`"))
            }
            version @ [major, minor] if version > MAX_VERSION => {
                Err(invalid!("is in version {major}.{minor} of binary USD, which is too new: save it as .usda"))
            }
            [_, minor] => Ok(minor),
        }
    }

    /// Validates the structural sections.
    fn validate_sections(self) -> Result<Tables> {
        let mut table_of_contents = self.cursor_at(self.cursor_at(16)?.read_value()?)?;
        let sections = (0..table_of_contents.read_value::<u64>()?.min(64))
            .map(|_| Ok((table_of_contents.read_bytes(16)?, table_of_contents.read_value()?)));
        let sections: Vec<(&[u8], [u64; 2])> = sections.collect::<Result<_>>()?;
        let open_section = |name: &str| {
            let section = sections.iter().find(|(stored_name, _)| stored_name.starts_with(name.as_bytes()));
            let name = name.trim_end_matches('\0');
            let (_, [start, _]) =
                section.ok_or_else(|| make_corrupt_error("table of contents", format_args!("no {name}")))?;
            let mut cursor = self.cursor_at(*start)?;
            let count = cursor.read_value::<u64>()? as usize;
            // A path, the largest of these elements in memory, never compresses to less than one bit.
            ensure_valid(count <= 8 * self.0.len(), &format!("{name} count"), count).map(|()| (count, cursor))
        };

        let (token_count, mut cursor) = open_section("TOKENS\0")?;
        let size = cursor.read_value::<u64>()? as usize;
        ensure_valid(
            size <= self.max_element_count() && self.decompress_block(&mut cursor, size)?.len() == size,
            "TOKENS size",
            size,
        )?;
        let (string_count, mut cursor) = open_section("STRINGS\0")?;
        (0..string_count).try_for_each(|_| read_index(&mut cursor, token_count))?;
        let (count, mut cursor) = open_section("FIELDS\0")?;
        self.decompress_integers(&mut cursor, count, 4)?;
        let fields = self.decompress_block(&mut cursor, 8 * count)?;
        ensure_valid(fields.len() == 8 * count, "FIELDS size", fields.len())?;
        let (count, mut cursor) = open_section("FIELDSETS\0")?;
        self.decompress_integers(&mut cursor, count, 4)?;
        let (count, mut cursor) = open_section("SPECS\0")?;
        (0..3).try_for_each(|_| self.decompress_integers(&mut cursor, count, 4).map(drop))?;
        let (path_count, cursor) = open_section("PATHS\0")?;
        self.validate_paths(cursor, path_count, token_count)?;
        Ok(Tables { token_count, string_count, path_count, fields })
    }

    /// The paths are a tree in depth-first order. Each jump encodes whether a child or a sibling is next, or the
    /// sibling's offset if there are both.
    fn validate_paths(self, mut cursor: ByteCursor, path_count: usize, token_count: usize) -> Result<()> {
        let count = cursor.read_value::<u64>()? as usize;
        let mut read_column = || self.decompress_integers(&mut cursor, count, 4);
        let path_indices = read_column()?;
        let names = read_column()?;
        let jumps = read_column()?;
        ensure_valid(count <= path_count, "encoded path count", count)?;
        validate_indices(path_indices.iter().map(|&index| index as usize), path_count, "path index")?;
        validate_indices(
            names.iter().skip(1).map(|name| name.unsigned_abs() as usize),
            token_count,
            "path token index",
        )?;
        let mut siblings = Vec::new();
        let mut depth = 0;
        for (index, &jump) in jumps.iter().enumerate() {
            Limit::NESTING.check(depth / 2)?;
            if jump > 0 {
                siblings.push((index + jump as usize, depth));
            }
            if jump >= -1 {
                ensure_valid(index + 1 < count, "last path jump", jump)?;
                depth += usize::from(jump != 0);
            } else {
                let (next, sibling_depth) = siblings.pop().unwrap_or((count, 0));
                ensure_valid(next == index + 1, "sibling path index", next)?;
                depth = sibling_depth;
            }
        }
        ensure_valid(siblings.is_empty(), "count of unvisited sibling paths", siblings.len())
    }
}

/// Validates values against the layer's size and the lengths of its tables.
struct ValueValidator<'a> {
    layer: Layer<'a>,
    minor_version: u8,
    token_count: usize,
    string_count: usize,
    path_count: usize,
    /// Bounds the total work, because values can reference each other.
    step_budget: usize,
    /// The file offsets of the time sample counts to overwrite with 1.
    sample_count_offsets: Vec<usize>,
}

impl ValueValidator<'_> {
    fn consume_budget(&mut self, steps: usize) -> Result<()> {
        self.step_budget = self.step_budget.checked_sub(steps).ok_or_else(|| {
            make_corrupt_error("value count", format_args!("over {}", self.layer.max_element_count()))
        })?;
        Ok(())
    }

    fn validate_value(&mut self, rep: ValueRep, depth: usize) -> Result<()> {
        Limit::NESTING.check(depth)?;
        self.consume_budget(1)?;
        let table_length = match rep.type_code() {
            type_code::STRING | type_code::STRINGS | type_code::STRING_LIST | type_code::UNREGISTERED_LIST => {
                self.string_count
            }
            type_code::ASSET | type_code::PATH_EXPRESSION if !rep.has_flag(ValueRep::INLINED) => self.string_count,
            type_code::PATHS | type_code::PATH_LIST | type_code::RELOCATES => self.path_count,
            _ => self.token_count,
        };
        let is_text = matches!(
            rep.type_code(),
            type_code::STRING | type_code::TOKEN | type_code::ASSET | type_code::PATH_EXPRESSION
        );
        let cursor = self.layer.cursor_at(rep.payload());
        match rep.type_code() {
            type_code::TOKEN_LIST..=type_code::UINT64_LIST | type_code::UNREGISTERED_LIST | type_code::PAYLOAD_LIST => {
                let mut cursor = cursor?;
                // Bit 0 marks an explicit list op. Each of the next six marks a list that follows.
                for _ in 0..(cursor.read_value::<u8>()? & 0x7e).count_ones() {
                    self.validate_list(&mut cursor, rep.type_code(), table_length, depth)?;
                }
                Ok(())
            }
            type_code::PATHS
            | type_code::TOKENS
            | type_code::STRINGS
            | type_code::VARIANT_SELECTIONS
            | type_code::LAYER_OFFSETS
            | type_code::RELOCATES => self.validate_list(&mut cursor?, rep.type_code(), table_length, depth),
            type_code::DICTIONARY if !rep.has_flag(ValueRep::INLINED) => {
                self.validate_list(&mut cursor?, type_code::DICTIONARY, table_length, depth)
            }
            type_code::PAYLOAD => self.validate_item(&mut cursor?, type_code::PAYLOAD_LIST, table_length, depth),
            type_code::TIME_SAMPLES => self.validate_time_samples(rep, depth),
            _ if rep.has_flag(ValueRep::ARRAY) || rep.type_code() == type_code::DOUBLES => match rep.payload() {
                0 => Ok(()),
                _ => self.validate_array(rep, cursor?, is_text.then_some(table_length)),
            },
            _ if is_text && rep.has_flag(ValueRep::INLINED) => {
                validate_indices([rep.payload() as usize], table_length, "inlined index")
            }
            // `openusd` would read the token index as 64 bits. No writer stores a token that is not inlined.
            _ if is_text => {
                ensure_valid(rep.type_code() != type_code::TOKEN, "out-of-line token offset", rep.payload())?;
                read_index(&mut cursor?, table_length)
            }
            _ => Ok(()),
        }
    }

    fn validate_list(
        &mut self,
        cursor: &mut ByteCursor<'_>,
        list_type: u8,
        table_length: usize,
        depth: usize,
    ) -> Result<()> {
        (0..cursor.read_value::<u64>()?).try_for_each(|_| self.validate_item(cursor, list_type, table_length, depth))
    }

    fn validate_item(
        &mut self,
        cursor: &mut ByteCursor<'_>,
        list_type: u8,
        table_length: usize,
        depth: usize,
    ) -> Result<()> {
        self.consume_budget(1)?;
        let mut read_indices = |table_lengths: &[usize]| {
            table_lengths.iter().try_for_each(|&table_length| read_index(cursor, table_length))
        };
        match list_type {
            type_code::INT_LIST | type_code::UINT_LIST => cursor.read_bytes(4).map(drop),
            type_code::INT64_LIST | type_code::UINT64_LIST => cursor.read_bytes(8).map(drop),
            type_code::LAYER_OFFSETS => cursor.read_bytes(16).map(drop),
            type_code::VARIANT_SELECTIONS => read_indices(&[self.string_count; 2]),
            type_code::RELOCATES => read_indices(&[self.path_count; 2]),
            type_code::PAYLOAD_LIST => {
                read_indices(&[self.string_count, self.path_count])?;
                cursor.read_bytes(if self.minor_version >= 8 { 16 } else { 0 }).map(drop)
            }
            type_code::REFERENCE_LIST => {
                read_indices(&[self.string_count, self.path_count])?;
                cursor.read_bytes(16)?;
                self.validate_list(cursor, type_code::DICTIONARY, table_length, depth)
            }
            type_code::DICTIONARY => {
                read_indices(&[self.string_count])?;
                let offset = self.layer.get_offset(self.layer.follow_offset(*cursor)?);
                let distance = offset.checked_sub(self.layer.get_offset(*cursor));
                cursor.read_bytes(distance.ok_or_else(|| make_corrupt_error("dictionary value offset", offset))?)?;
                self.validate_value(ValueRep(cursor.read_value()?), depth + 1)
            }
            _ => read_indices(&[table_length]),
        }
    }

    fn validate_array(&mut self, rep: ValueRep, mut cursor: ByteCursor, table_length: Option<usize>) -> Result<()> {
        let element_type = if matches!(rep.type_code(), type_code::DOUBLES | type_code::TIME_CODE) {
            type_code::DOUBLE
        } else {
            rep.type_code()
        };
        let size = type_code::ELEMENT_SIZES.get(usize::from(element_type)).map_or(4, |&size| usize::from(size));
        cursor.read_bytes(if self.minor_version < 5 { 4 } else { 0 })?;
        let count = if self.minor_version < 7 {
            cursor.read_value::<u32>()? as usize
        } else {
            cursor.read_value::<u64>()? as usize
        };
        let is_compressed = rep.has_flag(ValueRep::COMPRESSED) && count >= 4;
        match element_type {
            type_code::INT..=type_code::UINT64 if is_compressed && self.minor_version >= 5 => {
                self.consume_budget(count / 64)?;
                self.layer
                    .decompress_integers(&mut cursor, count, if element_type < type_code::INT64 { 4 } else { 8 })
                    .map(drop)
            }
            // Stored either as integers, or as a lookup table and an index per element.
            type_code::HALF..=type_code::DOUBLE if is_compressed && self.minor_version >= 6 => {
                self.consume_budget(count / 64)?;
                let row_count =
                    if cursor.read_value::<u8>()? == b't' { Some(cursor.read_value::<u32>()?) } else { None };
                cursor.read_bytes(row_count.unwrap_or(0) as usize * size)?;
                let indices = self.layer.decompress_integers(&mut cursor, count, 4)?;
                let indices = indices.iter().map(|row| row.cast_unsigned() as usize);
                row_count
                    .map_or(Ok(()), |row_count| validate_indices(indices, row_count as usize, "lookup table index"))
            }
            _ => {
                let mut elements = ByteCursor(cursor.read_bytes(count.saturating_mul(size))?);
                let Some(table_length) = table_length else { return Ok(()) };
                self.consume_budget(count)?;
                (0..count).try_for_each(|_| read_index(&mut elements, table_length))
            }
        }
    }

    fn validate_time_samples(&mut self, rep: ValueRep, depth: usize) -> Result<()> {
        let mut cursor = self.layer.follow_offset(self.layer.cursor_at(rep.payload())?)?;
        let times = ValueRep(cursor.read_value()?);
        self.validate_value(times, depth + 1)?;
        let mut samples = self.layer.follow_offset(cursor)?;
        let offset = self.layer.get_offset(samples);
        let mut count: u64 = samples.read_value()?;
        ByteCursor(samples.0).read_bytes((count as usize).saturating_mul(8))?;
        if count > 1 && self.minor_version >= 7 && !times.has_flag(ValueRep::COMPRESSED) {
            ensure_valid(
                self.layer.cursor_at(times.payload())?.read_value::<u64>()? == count,
                "time sample count",
                count,
            )?;
            self.sample_count_offsets.extend([times.payload() as usize, offset]);
            count = 1;
        }
        (0..count).try_for_each(|_| self.validate_value(ValueRep(samples.read_value()?), depth + 1))
    }
}

/// Reads a `u32` index, and checks it against `table_length`.
fn read_index(cursor: &mut ByteCursor, table_length: usize) -> Result<()> {
    validate_indices([cursor.read_value::<u32>()? as usize], table_length, "table index")
}
