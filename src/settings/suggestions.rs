//! "Did you mean" suggestions for unknown keys and invalid values.

use serde_json::Value;

use super::schema::{Choice, Setting, Table, ValueSchema, join_with_or};

/// The Jaro-Winkler similarity above which an input counts as a misspelling of a name.
const MIN_SIMILARITY: f64 = 0.85;
/// In bytes. Shorter inputs are substrings of too many names by chance.
const MIN_SUBSTRING_LENGTH: usize = 4;

/// The error message for a `key` that `table` does not have.
pub(super) fn format_unknown_key(table: &Table, key: &str) -> String {
    let mut keys: Vec<&str> = table.settings.iter().map(|setting| setting.key.as_str()).collect();
    keys.sort_unstable();
    let quote_all = |names: Vec<_>| join_with_or(names.iter().map(|name| format!("`{name}`")));
    // TOML assigns a key to the most recent table header, so keys often end up in the wrong table.
    match (find_key_paths(table, key), find_similar_names(key, keys.iter().copied())) {
        (paths, _) if !paths.is_empty() => {
            format!("no such key here; it belongs in another table: {}", quote_all(paths))
        }
        (_, similar) if !similar.is_empty() => format!("no such key; did you mean {}?", quote_all(similar)),
        _ => format!("no such key; use {}", join_with_or(keys)),
    }
}

/// The suffix for the error message of a `value` that does not match `schema`. Empty if there is no suggestion.
pub(super) fn suggest_value(schema: &ValueSchema, value: &Value) -> String {
    let suggestion = match (schema, value) {
        (ValueSchema::Choice(choices), Value::String(input)) => {
            join_with_or(find_similar_choices(input, choices).iter().map(|name| format!("{name:?}")))
        }
        (ValueSchema::Table(table), Value::String(input)) => {
            table.settings.iter().find_map(|setting| suggest_inline_table(setting, input)).unwrap_or_default()
        }
        _ => String::new(),
    };
    if suggestion.is_empty() { suggestion } else { format!("; did you mean {suggestion}?") }
}

/// The inline table that assigns `input` to `setting`, if `input` is a plausible value for it.
fn suggest_inline_table(setting: &Setting, input: &str) -> Option<String> {
    let value = match &setting.schema {
        ValueSchema::Choice(choices) => find_similar_choices(input, choices).into_iter().next()?,
        ValueSchema::File if input.contains('.') => input.into(),
        ValueSchema::Text => input.into(),
        _ => return None,
    };
    Some(format!("{{ {} = {value:?} }}", setting.key))
}

/// The dotted paths to `key` in the shallowest descendants of `table` that have it, by breadth-first search.
fn find_key_paths(table: &Table, key: &str) -> Vec<String> {
    let mut level = vec![(String::new(), table)];
    while !level.is_empty() {
        let matches = level.iter().filter(|(_, table)| table.get_setting(key).is_some());
        let paths: Vec<String> = matches.map(|(prefix, _)| format!("{prefix}{key}")).collect();
        if !paths.is_empty() {
            return paths;
        }
        level = level.into_iter().flat_map(|(prefix, table)| iter_child_tables(prefix, table)).collect();
    }
    Vec::new()
}

fn iter_child_tables(prefix: String, table: &Table) -> impl Iterator<Item = (String, &Table)> {
    table.settings.iter().filter_map(move |setting| {
        let schema = if let ValueSchema::List { item, .. } = &setting.schema { item } else { &setting.schema };
        Some((format!("{prefix}{}.", setting.key), schema.as_table()?))
    })
}

fn find_similar_choices(input: &str, choices: &[Choice]) -> Vec<String> {
    find_similar_names(input, choices.iter().map(|choice| choice.name.as_str()))
}

/// The name most similar to `input`, followed by the names that contain `input`.
fn find_similar_names<'a>(input: &str, names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let input = input.to_lowercase();
    let similarity = |name: &&str| strsim::jaro_winkler(&input, name);
    let candidates = names.clone().filter(|name| similarity(name) > MIN_SIMILARITY);
    let nearest = candidates.max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    let superstrings =
        names.filter(|name| input.len() >= MIN_SUBSTRING_LENGTH && name.contains(&input) && Some(*name) != nearest);
    nearest.into_iter().chain(superstrings).map(String::from).collect()
}
