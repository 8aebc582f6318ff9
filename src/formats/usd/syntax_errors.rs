//! Rewrites `.usda` syntax errors in terms of the source text. Those of `openusd` name its internal tokens and types.

use openusd::usda;

use super::preprocess_usda::unescape_name;
use crate::formats::error::{Result, invalid, quote_excerpt};

/// Pairs of a substring of an `openusd` message and the syntax that was expected. The first match applies.
const EXPECTED_SYNTAX: [(&str, &str); 17] = [
    ("Failed to parse f", "a number"),
    ("Failed to parse half", "a number"),
    ("Failed to parse i", "an integer"),
    ("Failed to parse u", "a non-negative integer"),
    ("Expected number after", "a number"),
    ("Expected a number, identifier", "a value"),
    ("Expected time value", "the time of a sample"),
    ("bool literal", "true or false"),
    ("(want String)", "text in quotes"),
    ("Expected prim name", "the prim's name in quotes"),
    ("Unexpected prim specifier", "def, over or class"),
    ("attribute type expected", "a prim, or an attribute's type"),
    ("attribute name expected", "an attribute's type and then its name"),
    ("Unsupported attribute suffix", "timeSamples, spline or connect"),
    ("Expected asset reference", "a file as @name@ or a prim as </path>"),
    ("Asset reference expected", "a file as @name@"),
    ("Path reference expected", "a prim as </path>"),
];

/// Parses the output of `preprocess_usda::preprocess`, and reports the first syntax error.
pub fn check_syntax(text: &str) -> Result<()> {
    let Err(error) = usda::parse(text) else { return Ok(()) };
    // The first line is the cause. The rest is a source snippet with carets under the token.
    let report = error.to_string();
    let caret_count = report.lines().nth(4).unwrap_or_default().matches('^').count();
    let line = text.lines().nth(error.line() - 1).unwrap_or_default();
    let token: String = line.chars().skip(error.column() - 1).take(caret_count).collect();
    let cause = report.lines().next().unwrap_or_default();
    Err(invalid!("line {}: {}", error.line(), translate_message(cause, &unescape_name(&token))))
}

fn translate_message(cause: &str, token: &str) -> String {
    let actual = quote_excerpt(token.trim_matches('"'));
    let extract_between = |open: &str, close: char| cause.split_once(open)?.1.split(close).next();
    if cause.contains("Unexpected end of") {
        "unexpected end of file: it is truncated, or a bracket is never closed".into()
    } else if cause.contains("Logos error") && token.starts_with(['"', '\'', '@', '<']) {
        format!("the {} that opens here is never closed: is the file truncated?", &token[..1])
    } else if cause.contains("Overflow") {
        format!("{token} is too large for the attribute's type")
    } else if let Some(count) =
        extract_between("too few elements (expected ", ',').or(extract_between("many elements (expected ", ')'))
    {
        format!("expected {count} numbers between ( and )")
    } else if let Some(size) = extract_between("matrix", 'd').filter(|_| cause.contains("d literal")) {
        format!("expected a matrix of {size} rows of {size} numbers")
    } else if let Some(punctuation) = extract_between("want: Punctuation('", '\'') {
        format!("expected \"{punctuation}\", not {actual}")
    } else if let Some(name) = extract_between("Unrecognized value typename `", '`') {
        format!("{} is not a USD type", quote_excerpt(name))
    } else if let Some((_, expected)) = EXPECTED_SYNTAX.iter().find(|(substring, _)| cause.contains(substring)) {
        format!("expected {expected}, not {actual}")
    } else if cause.contains(" type, so its value ") {
        cause.rsplit(": ").next().unwrap_or(cause).into()
    } else if token.starts_with('<') && cause.contains("path") {
        format!("{actual} is not a path that can be used here")
    } else {
        format!("unexpected {actual}")
    }
}
