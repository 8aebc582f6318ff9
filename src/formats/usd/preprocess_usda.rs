//! Rewrites `.usda` syntax that Pixar's parser accepts and `openusd` does not, and limits the nesting depth.

use crate::formats::error::{Limit, Result, invalid};

/// The delimiters of strings, asset paths, prim paths and comments, which are copied verbatim. Longer ones come first.
const VERBATIM_DELIMITERS: [(&str, &str); 10] = [
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("@@@", "@@@"),
    ("\"", "\""),
    ("'", "'"),
    ("@", "@"),
    ("<", ">"),
    ("/*", "*/"),
    ("//", "\n"),
    ("#", "\n"),
];

/// Attribute types that `openusd` cannot parse, each with a substitute that has the same literal syntax.
const TYPE_SUBSTITUTES: [(&str, &str); 5] =
    [("pathExpression", "string"), ("opaque", "token"), ("group", "token"), ("uint", "int64"), ("uint64", "double")];

/// Line numbers are preserved.
pub fn preprocess(bytes: &[u8]) -> Result<Vec<u8>> {
    let text = String::from_utf8_lossy(bytes);
    let mut remaining = text.trim_start_matches('\u{feff}').as_bytes();
    if !remaining.starts_with(b"#usda") {
        return Err(invalid!("is not a USD file: it must be binary, or UTF-8 text that starts with #usda"));
    }
    let mut output = Vec::with_capacity(remaining.len());
    // `openusd` accepts only this exact header. Syntax from later versions is reported at the line that uses it.
    output.extend(b"#usda 1.0");
    remaining = &remaining[remaining.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(remaining.len())..];
    let mut depth = 0_usize;
    while let [byte, following @ ..] = remaining {
        match byte {
            b'0'..=b'9' => {
                output.extend_from_slice(remaining.split_off(..scan_numbers(remaining)).unwrap_or_default());
                continue;
            }
            // `openusd` cannot parse an asset path as a time sample, which animated textures use.
            b'@' if output.ends_with(b": ")
                && let Some(length) = scan_verbatim(remaining) =>
            {
                output.extend(b"None");
                remaining = &remaining[length..];
                continue;
            }
            b'"' | b'\'' | b'@' | b'<' | b'/' | b'#' if let Some(length) = scan_verbatim(remaining) => {
                let start = output.len();
                output.extend(&remaining[..length]);
                if remaining.starts_with(b"//") {
                    output[start] = b'#';
                }
                remaining = &remaining[length..];
                continue;
            }
            b'(' | b'[' | b'{' => {
                depth += 1;
                Limit::NESTING.check(depth / 2)?;
                output.push(*byte);
            }
            b')' | b']' | b'}' => {
                depth = depth.saturating_sub(1);
                output.push(*byte);
            }
            // Rewrite `.5` as `0.5` and `5.` as `5.0`. A dot also precedes `timeSamples` and `connect`.
            b'.' => {
                let follows_digit = output.last().is_some_and(u8::is_ascii_digit);
                let precedes_digit = following.first().is_some_and(u8::is_ascii_digit);
                let precedes_identifier =
                    following.first().is_some_and(|next| next.is_ascii_alphabetic() && !b"eE".contains(next));
                output.extend(match (follows_digit, precedes_digit) {
                    (false, true) => &b"0."[..],
                    (true, false) if !precedes_identifier => b".0",
                    _ => b".",
                });
            }
            b'a'..=b'z' if let Some((name, substitute)) = find_type_substitute(&output, remaining) => {
                output.extend(substitute.bytes());
                remaining = &remaining[name.len()..];
                continue;
            }
            // A no-break space must not become part of a name.
            0xc2 if following.first() == Some(&0xa0) => {
                output.push(b' ');
                remaining = &following[1..];
                continue;
            }
            // Property names may be non-ASCII. No such property is read, so any unique escape works.
            0x80.. => output.extend(format!("_{byte:x}").bytes()),
            _ => output.push(*byte),
        }
        remaining = following;
    }
    Ok(output)
}

/// The length of the prefix of `text` that is numbers needing no rewrite. This is the fast path for nearly all of a
/// groom.
fn scan_numbers(text: &[u8]) -> usize {
    let is_digit = |index: usize| text.get(index).is_some_and(u8::is_ascii_digit);
    let is_unchanged = |index: usize| match text[index] {
        b'0'..=b'9' | b',' | b' ' | b'-' => true,
        b'.' => is_digit(index - 1) && is_digit(index + 1),
        _ => false,
    };
    (1..text.len()).find(|&index| !is_unchanged(index)).unwrap_or(text.len())
}

/// Reverses the escaping of non-ASCII bytes by [`preprocess`].
pub fn unescape_name(name: &str) -> String {
    let mut chunks = name.split('_');
    let mut bytes = Vec::from(chunks.next().unwrap_or_default());
    for chunk in chunks {
        match chunk.split_at_checked(2).map(|(digits, remaining)| (u8::from_str_radix(digits, 16), remaining)) {
            Some((Ok(byte @ 0x80..), remaining)) => bytes.extend([byte].into_iter().chain(remaining.bytes())),
            _ => bytes.extend("_".bytes().chain(chunk.bytes())),
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| name.to_owned())
}

/// Empties numeric arrays of over 255 bytes, which dominate parse time and are too long to be part of a name.
pub fn strip_long_arrays(text: &str) -> String {
    let strip_array = |chunk| match str::split_once(chunk, ']') {
        Some((numbers, _)) if numbers.len() > 255 && is_numeric(numbers) => &chunk[numbers.len()..],
        _ => chunk,
    };
    text.split_inclusive('[').map(strip_array).collect()
}

fn is_numeric(text: &str) -> bool {
    let is_numeric_byte =
        |byte: u8| matches!(byte, b'0'..=b'9' | b'(' | b')' | b'+'..=b'.' | b'e' | b'E') | byte.is_ascii_whitespace();
    // No early exit within a block, so that the compiler can vectorise the loop.
    text.as_bytes().chunks(256).all(|block| block.iter().fold(true, |is_valid, &byte| is_valid & is_numeric_byte(byte)))
}

/// The entry of `TYPE_SUBSTITUTES` for the attribute type at the start of `text`, if any.
fn find_type_substitute(preceding: &[u8], text: &[u8]) -> Option<(&'static str, &'static str)> {
    preceding.last().filter(|byte| byte.is_ascii_whitespace())?;
    let is_type = |name: &str| matches!(text.strip_prefix(name.as_bytes()), Some([b'[', ..] | [b' ', b'A'..=b'z', ..]));
    TYPE_SUBSTITUTES.into_iter().find(|(name, _)| is_type(name))
}

fn scan_verbatim(text: &[u8]) -> Option<usize> {
    let (open, close) = VERBATIM_DELIMITERS.iter().find(|(open, _)| text.starts_with(open.as_bytes()))?;
    let has_escapes = open.starts_with(['"', '\'']);
    let mut length = open.len();
    while length < text.len() && !text[length..].starts_with(close.as_bytes()) {
        length += if has_escapes && text[length] == b'\\' { 2 } else { 1 };
    }
    Some((length + close.len()).min(text.len()))
}
