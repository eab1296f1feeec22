//! Changes one setting in the text of a TOML file, and leaves its comments, order and spacing as they are.
//!
//! A new value is merged into the old one, so that only what differs is written anew. What is new takes the form that
//! the manual uses: a header for a table type or an edition, and one line for a rule of the page style.

use serde_json::Value as Json;
use toml_edit::{Array, DocumentMut, InlineTable, Item, RawString, Table, TableLike, Value};

use crate::file_history::Splice;

/// Gives the text in which the setting at `key` has `value`. Null removes it.
pub fn with_value(mut document: DocumentMut, key: &[String], value: &Json) -> String {
    let before = document.to_string();
    if value.is_null() {
        remove(document.as_table_mut(), key);
        return with_comments_of(&before, document.to_string());
    }
    let headers = match Vec::from_iter(key.iter().map(String::as_str))[..] {
        ["page" | "colors" | "element", ..] => 1,
        ["publications", _, "editions", ..] => 4,
        _ => 2,
    };
    set(document.as_item_mut(), key, value, headers);
    document.to_string()
}

/// The text of the top-level table `name`, with its comments.
pub fn source_of(document: &DocumentMut, name: &str) -> Option<String> {
    let ((key, item), mut alone) = (document.get_key_value(name)?, DocumentMut::new());
    alone.insert_formatted(key, item.clone());
    Some(alone.to_string().trim_start().to_owned())
}

/// Gives the text in which the top-level table `name` is that of `source`, in the place of the old one or else last.
pub fn with_source(mut document: DocumentMut, name: &str, source: &DocumentMut) -> String {
    let Some((key, item)) = source.get_key_value(name) else {
        document.remove(name);
        return document.to_string();
    };
    let is_empty = document.is_empty();
    let old = document.remove(name).and_then(|old| old.into_table().ok());
    let mut item = item.clone();
    if let Some(table) = item.as_table_mut() {
        move_to(table, old.as_ref().and_then(first_position).unwrap_or(isize::MAX));
        let old_prefix = old.as_ref().map(|old| text_of(old.decor().prefix()));
        let gap = match old_prefix {
            Some(prefix) => &prefix[..prefix.len() - prefix.trim_start().len()],
            None if is_empty => "",
            None => "\n",
        };
        let comments = [text_of(table.decor().prefix()), old_prefix.unwrap_or_default()].map(str::trim_start);
        let prefix = format!("{gap}{}", comments.into_iter().find(|it| !it.is_empty()).unwrap_or_default());
        table.decor_mut().set_prefix(prefix);
    }
    document.insert_formatted(key, item);
    document.to_string()
}

impl Splice {
    /// The lines from the first to the last in which two texts differ.
    pub(crate) fn between(before: &str, after: &str) -> Self {
        fn shared<'t>(a: impl Iterator<Item = &'t str>, b: impl Iterator<Item = &'t str>) -> usize {
            a.zip(b).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
        }
        let start = shared(before.split_inclusive('\n'), after.split_inclusive('\n'));
        let (before, after) = (&before[start..], &after[start..]);
        let end = shared(before.split_inclusive('\n').rev(), after.split_inclusive('\n').rev());
        let [removed, inserted] = [before, after].map(|text| text[..text.len() - end].to_owned());
        Self { start, removed, inserted }
    }

    /// Gives the text as it was before the splice, unless the splice does not fit it.
    pub(crate) fn taken_back(&self, text: &str) -> Option<String> {
        let (head, rest) = text.split_at_checked(self.start)?;
        Some(format!("{head}{}{}", self.removed, rest.strip_prefix(&self.inserted)?))
    }
}

/// Sets the value at `key` within `item`. The first `headers` levels of new tables get headers.
fn set(item: &mut Item, key: &[String], value: &Json, headers: usize) {
    let Some((step, rest)) = key.split_first() else { return merge(item, value) };
    let takes_header = headers > 0 && item.as_table().is_some_and(|table| !table.is_dotted());
    let Some(table) = item.as_table_like_mut() else { return };
    if !table.contains_key(step) {
        let new = if rest.is_empty() && !(takes_header && value.is_object()) {
            Item::Value(new_value(value))
        } else if takes_header {
            let mut table = Table::new();
            table.set_implicit(true);
            Item::Table(table)
        } else {
            Item::Value(InlineTable::new().into())
        };
        table.insert(step, new);
    }
    if let Some(inner) = table.get_mut(step) {
        set(inner, rest, value, headers.saturating_sub(1));
    }
    tidy(item);
}

/// Evens out the spaces of a one-line table, whose last value holds the space before the closing brace.
fn tidy(item: &mut Item) {
    if let Some(table) =
        item.as_inline_table_mut().filter(|it| !it.is_dotted() && !it.to_string().contains('\n'))
    {
        table.fmt();
    }
}

fn merge(item: &mut Item, value: &Json) {
    match (&mut *item, value) {
        (Item::Value(old), _) if json_of(old) == *value => {}
        (Item::Table(table), Json::Object(_)) => merge_table(table, value),
        (Item::Value(Value::InlineTable(table)), Json::Object(members)) => {
            merge_members(table, value);
            table.set_dotted(table.is_dotted() && !members.is_empty());
            tidy(item);
        }
        (Item::ArrayOfTables(tables), Json::Array(new))
            if !new.is_empty() && new.iter().all(Json::is_object) =>
        {
            (new.len()..tables.len()).rev().for_each(|position| drop(tables.remove(position)));
            (tables.len()..new.len()).for_each(|_| tables.push(Table::new()));
            tables.iter_mut().zip(new).for_each(|(table, value)| merge_table(table, value));
        }
        (Item::Value(Value::Array(array)), Json::Array(new)) => merge_array(array, new),
        (Item::Value(old), _) => {
            let decor = old.decor().clone();
            *old = new_value(value);
            *old.decor_mut() = decor;
        }
        _ => *item = Item::Value(new_value(value)),
    }
}

fn merge_table(table: &mut Table, value: &Json) {
    merge_members(table, value);
    // A table without keys would vanish unless it has a header.
    if table.is_empty() {
        table.set_dotted(false);
        table.set_implicit(false);
    }
}

fn merge_members(table: &mut dyn TableLike, value: &Json) {
    let gone = Vec::from_iter(table.iter().map(|(key, _)| key.to_owned()).filter(|key| value[key].is_null()));
    gone.iter().for_each(|key| drop(table.remove(key)));
    for (key, member) in value.as_object().into_iter().flatten() {
        match table.get_mut(key) {
            Some(item) => merge(item, member),
            None => drop(table.insert(key, Item::Value(new_value(member)))),
        }
    }
}

/// Fills an array anew. An element that stays keeps its spelling and its comment, wherever it moves.
fn merge_array(array: &mut Array, new: &[Json]) {
    let mut old = Vec::from_iter(array.iter().cloned());
    let prefix_of = |value: &Value| text_of(value.decor().prefix()).to_owned();
    let indent = old.iter().find_map(|it| Some(format!("\n{}", prefix_of(it).rsplit_once('\n')?.1)));
    let indent =
        indent.or_else(|| (new.len() > 2 && new.iter().any(Json::is_object)).then(|| "\n  ".to_owned()));
    let last_comment = old.last().map_or("", |it| text_of(it.decor().suffix()));
    let mut ending = format!("{last_comment}{}", text_of(Some(array.trailing()))).trim_end().to_owned();
    array.clear();
    for value in new {
        let same = old.iter().position(|it| json_of(it) == *value);
        let element = same.map_or_else(|| new_value(value), |position| old.remove(position));
        let prefix = Some(prefix_of(&element)).filter(|it| it.contains('\n')).or(indent.clone());
        let space = if array.is_empty() { "" } else { " " };
        array.push_formatted(element.decorated(prefix.unwrap_or_else(|| space.to_owned()), ""));
    }
    for prefix in old.iter().map(prefix_of) {
        ending += if ending.is_empty() || prefix.starts_with('\n') { "" } else { "\n" };
        ending += prefix.trim_end();
    }
    let ending = ending.trim_end();
    let is_broken = indent.is_some() || !ending.is_empty();
    array.set_trailing(if is_broken { format!("{ending}\n") } else { String::new() });
    array.set_trailing_comma(is_broken && !new.is_empty());
}

fn new_value(value: &Json) -> Value {
    match value {
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::from)
        }
        Json::String(text) => text.as_str().into(),
        Json::Array(values) => {
            let mut array = Array::new();
            merge_array(&mut array, values);
            array.into()
        }
        Json::Object(members) => {
            InlineTable::from_iter(members.iter().map(|(key, it)| (key.as_str(), new_value(it)))).into()
        }
        // TOML has no null. The caller finds that the setting has not got its value.
        Json::Null => "".into(),
    }
}

fn json_of(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(_) => Json::Null,
        Value::Array(array) => array.iter().map(json_of).collect(),
        Value::InlineTable(table) => table.iter().map(|(key, it)| (key, json_of(it))).collect(),
    }
}

fn remove(root: &mut Table, key: &[String]) {
    let Some((last, path)) = key.split_last() else { return };
    let mut table: &mut dyn TableLike = root;
    for step in path {
        let Some(inner) = table.get_mut(step).and_then(Item::as_table_like_mut) else { return };
        table = inner;
    }
    table.remove(last);
}

/// Puts back the lines of comment that went with a removed setting. They may be about the settings after it.
fn with_comments_of(before: &str, after: String) -> String {
    let Splice { start, removed, inserted } = Splice::between(before, &after);
    let is_lost = |line: &&str| line.trim_start().starts_with('#') && !inserted.contains(*line);
    let comments = String::from_iter(removed.split_inclusive('\n').filter(is_lost));
    let kept = format!("{}{comments}{}", &after[..start], &after[start..]);
    if kept.parse::<toml::Table>().ok() == after.parse().ok() { kept } else { after }
}

/// The place in the file of a table's header, or else that of the first header within it.
fn first_position(table: &Table) -> Option<isize> {
    let of_inner = |(_, item): (&str, &Item)| match item {
        Item::Table(inner) => first_position(inner),
        Item::ArrayOfTables(inner) => inner.iter().find_map(first_position),
        _ => None,
    };
    table.position().or_else(|| table.iter().find_map(of_inner))
}

fn move_to(table: &mut Table, position: isize) {
    table.set_position(Some(position));
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => move_to(inner, position),
            Item::ArrayOfTables(inner) => inner.iter_mut().for_each(|inner| move_to(inner, position)),
            _ => {}
        }
    }
}

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}
