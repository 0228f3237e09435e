//! The header of an ARFF or KEEL file.

use super::{Declared, Field, Table};
use crate::error::shown;
use crate::text::cells::{Cells, Dialect, unclosed};
use crate::text::{date::Pattern, lines::Lines};
use crate::{ReadError, Separator, limits};
use std::collections::HashSet;

#[derive(Default)]
struct Header {
    fields: Vec<Field>,
    names: HashSet<String>,
    inputs: Option<HashSet<String>>,
    outputs: Vec<String>,
}

pub(super) fn read(lines: &mut Lines) -> Result<Table, ReadError> {
    let (start, mut header) = (lines.place(), Header::default());
    // A declaration, and its line, while its list of values goes on over further lines.
    let (mut statement, mut number) = (String::new(), 0);
    loop {
        if !lines.advance()? {
            return Err(match statement.is_empty() {
                true => ReadError::new("the file ends before `@data`"),
                false => unclosed_list().at_line(number),
            });
        }
        if lines.bytes_since(start) > limits::NAMES_BYTES {
            let limit = limits::NAMES_BYTES >> 20;
            return Err(ReadError::new(format!("the header is over the limit of {limit} MiB")));
        }
        if matches!(lines.line().trim_ascii().first(), None | Some(b'%')) {
            continue;
        }
        let line = lines.text()?.trim();
        if statement.is_empty() {
            number = lines.number();
        } else if line.starts_with('@') {
            return Err(unclosed_list().at_line(number));
        }
        let continued = !statement.is_empty();
        statement.push_str(line);
        if continued && !line.contains('}') {
            continue;
        }
        match header.declare(&statement).map_err(|error| error.at_line(number))? {
            Step::Next => statement.clear(),
            Step::OpenList if continued => return Err(unclosed_list().at_line(number)),
            Step::OpenList => {}
            Step::Data => return header.finish(start.line),
        }
    }
}

enum Step {
    Next,
    OpenList,
    Data,
}

impl Header {
    fn declare(&mut self, statement: &str) -> Result<Step, ReadError> {
        let (keyword, rest) = word(statement);
        match keyword.to_ascii_lowercase().as_str() {
            "@relation" => {}
            "@attribute" => return self.attribute(rest),
            "@inputs" | "@input" => self.inputs = Some(list(rest)?.into_iter().collect()),
            "@outputs" | "@output" => self.outputs = list(rest)?,
            "@data" if rest.is_empty() || rest.starts_with('%') => return Ok(Step::Data),
            _ => {
                let found = shown(statement);
                let cause = format!("expected `@attribute` or `@data`, found {found}");
                return Err(ReadError::new(cause));
            }
        }
        Ok(Step::Next)
    }

    fn attribute(&mut self, rest: &str) -> Result<Step, ReadError> {
        let (name, rest) = quoted_word(rest)?;
        let Some(declared) = declared_type(rest).map_err(|error| error.in_column(&name))? else {
            return Ok(Step::OpenList);
        };
        if self.fields.len() == limits::COLUMNS {
            let cause = format!("more attributes than the limit of {}", limits::COLUMNS);
            return Err(ReadError::new(cause));
        }
        if !self.names.insert(name.clone()) {
            return Err(ReadError::new("the attribute is declared twice").in_column(&name));
        }
        self.fields.push(Field::new(name, declared));
        Ok(Step::Next)
    }

    fn finish(self, skipped_lines: u64) -> Result<Table, ReadError> {
        let Self { mut fields, names, inputs, outputs } = self;
        if fields.is_empty() {
            return Err(ReadError::new("no `@attribute` comes before `@data`"));
        }
        let mentioned = inputs.iter().flatten().chain(&outputs);
        if let Some(name) = mentioned.filter(|name| !names.contains(*name)).min() {
            let cause =
                format!("`@inputs` or `@outputs` names {}, which is not declared", shown(name));
            return Err(ReadError::new(cause));
        }
        if let Some(inputs) = inputs.filter(|_| !outputs.is_empty()) {
            let used: HashSet<_> = inputs.iter().chain(&outputs).collect();
            fields.iter_mut().for_each(|field| field.unused = !used.contains(&field.name));
        }
        let (dialect, sample) = (Dialect::ARFF, Vec::new());
        Ok(Table { dialect, named: true, skipped_lines, fields, outputs, sample })
    }
}

/// `None` if a list of values is not closed on this line.
fn declared_type(text: &str) -> Result<Option<Declared>, ReadError> {
    if let Some(values) = text.strip_prefix('{') {
        let closes = |&(at, _): &(usize, &str)| {
            let after = values[at + 1..].trim_start();
            after.is_empty() || after.starts_with('%')
        };
        // The first brace that ends the list, unless it lies within quotes.
        let mut lists =
            values.match_indices('}').filter(closes).take(8).map(|(at, _)| list(&values[..at]));
        let Some(first) = lists.next() else { return Ok(None) };
        let values = first.or_else(|error| lists.find_map(Result::ok).ok_or(error))?;
        return Ok(Some(Declared::Nominal(values)));
    }
    let (kind, rest) = word(text);
    Ok(Some(match kind.to_ascii_lowercase().as_str() {
        "numeric" | "real" | "integer" => Declared::Numeric,
        "string" => Declared::Text,
        "hierarchical" => Declared::Hierarchy(list(rest)?),
        "date" if rest.is_empty() || rest.starts_with('%') => Declared::Date(None),
        "date" => {
            let pattern =
                if rest.starts_with(['"', '\'']) { quoted_word(rest)?.0 } else { rest.into() };
            Declared::Date(Some(Pattern::new(&pattern).map_err(|letters| {
                ReadError::new(format!("{} in a date format is not supported", shown(&letters)))
            })?))
        }
        _ => {
            return Err(ReadError::new(format!(
                "the type {} is not numeric, real, integer, string, date, hierarchical or a list \
                 in braces",
                shown(kind)
            )));
        }
    }))
}

/// Splits off the first word. KEEL puts no space before `[` and `{`.
fn word(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| c.is_whitespace() || c == '{' || c == '[');
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn quoted_word(text: &str) -> Result<(String, &str), ReadError> {
    if !text.starts_with(['"', '\'']) {
        let end = text.find(|c: char| c.is_whitespace() || c == '{').unwrap_or(text.len());
        return Ok((text[..end].to_owned(), text[end..].trim_start()));
    }
    let mut cells = Cells::default();
    let rest = cells.cell(text.as_bytes(), Dialect { separator: Separator::Spaces, arff: true })?;
    if cells.is_open() {
        return Err(unclosed());
    }
    Ok((cells.get(0).text.to_owned(), text[text.len() - rest.len()..].trim_start()))
}

fn list(text: &str) -> Result<Vec<String>, ReadError> {
    let mut cells = Cells::default();
    cells.split(text.as_bytes(), Dialect::ARFF)?;
    let cells = (0..cells.len()).map(|index| cells.get(index));
    Ok(cells.filter(|cell| cell.literal || !cell.text.is_empty()).map(|c| c.text.into()).collect())
}

fn unclosed_list() -> ReadError {
    ReadError::new("the list of values has no closing `}`")
}
