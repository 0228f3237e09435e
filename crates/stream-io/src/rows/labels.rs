//! From the target's cells to a class, flat or in a hierarchy.

use super::spellings::Spellings;
use super::{Shared, is_missing};
use crate::error::shown;
use crate::table::{Declared, Table};
use crate::text::{cells::Cell, number};
use crate::{Layout, ReadError};
use stream_core::Schema;

/// Joins the cells of several levels into one key.
pub(super) const JOINER: &str = "\u{1f}";

pub(super) struct Labels {
    /// One column per level, from the top down.
    pub(super) columns: Vec<usize>,
    /// By whole label: the cell, or the levels joined.
    pub(super) spellings: Spellings,
    /// The classes are those of an ARFF `hierarchical` attribute.
    declared_hierarchy: bool,
    /// What each of several levels declares.
    levels: Vec<Spellings>,
}

impl Labels {
    pub(super) fn new(
        table: &Table,
        layout: &Layout,
        columns: Vec<usize>,
        shared: &mut Shared,
    ) -> Result<Self, ReadError> {
        let schema = &mut shared.schema;
        let spellings = Spellings::open(schema.classes());
        let mut labels = Self { columns, spellings, declared_hierarchy: false, levels: Vec::new() };
        for &column in &labels.columns {
            let field = &table.fields[column];
            let placed = |error: ReadError| error.in_column(&field.name);
            match (&field.declared, labels.columns.len()) {
                (Declared::Nominal(values), 1) => {
                    // A declared label that the map lacks is a fault only if a row has it.
                    let mapped = |label: &str| {
                        layout.label_map.as_ref().is_none_or(|map| map.path(label).is_some())
                    };
                    let add = |label: &str| {
                        mapped(label).then(|| add_label(schema, layout, label)).transpose()
                    };
                    labels.spellings =
                        Spellings::closed(values.clone(), &layout.missing, add).map_err(placed)?;
                }
                (Declared::Hierarchy(nodes), 1) => {
                    declare_hierarchy(schema, nodes).map_err(ReadError::new).map_err(placed)?;
                    labels.declared_hierarchy = true;
                }
                (Declared::Nominal(values), _) => {
                    labels.levels.push(
                        Spellings::closed(values.clone(), &[], |_| Ok(Some(0))).map_err(placed)?,
                    );
                }
                _ => labels.levels.push(Spellings::default()),
            }
        }
        Ok(labels)
    }

    /// The class of a row whose cell in a column is `cell(column)`. A new one is added.
    pub(super) fn class<'a>(
        &mut self,
        cell: impl Fn(usize) -> Cell<'a>,
        layout: &Layout,
        shared: &mut Shared,
    ) -> Result<Option<usize>, ReadError> {
        let name = |column: usize| &layout.columns[column].name;
        let present = |&&column: &&usize| !is_missing(cell(column), layout);
        let depth = self.columns.iter().take_while(present).count();
        if let Some(&lower) = self.columns[depth..].iter().find(present) {
            let cause =
                format!("it is empty, but the level {} below it is not", shown(name(lower)));
            return Err(ReadError::bad_row(cause).in_column(name(self.columns[depth])));
        }
        let class = match self.columns[..] {
            _ if depth == 0 => return Ok(None),
            [column] => self
                .single(cell(column).text, layout, shared)
                .map_err(|e| e.in_column(name(column))),
            _ => {
                let mut path = Vec::new();
                for (&column, level) in self.columns[..depth].iter().zip(&mut self.levels) {
                    level
                        .check(cell(column).text)
                        .map_err(|error| error.in_column(name(column)))?;
                    let (text, warning) = level.name(cell(column).text);
                    shared
                        .warnings
                        .extend(warning.map(|w| format!("in column {}, {w}", shown(name(column)))));
                    path.push(text);
                }
                let class = shared.schema.add_class_path(&path).map_err(too_many)?;
                let key: Vec<_> = self.columns.iter().map(|&column| cell(column).text).collect();
                self.spellings.remember(&key.join(JOINER), class);
                Ok(class)
            }
        };
        class.map(Some)
    }

    fn single(
        &mut self,
        text: &str,
        layout: &Layout,
        shared: &mut Shared,
    ) -> Result<usize, ReadError> {
        if let Some(class) = self.spellings.id(text.as_bytes()) {
            return Ok(class as usize);
        }
        self.spellings.check(text)?;
        let schema = &mut shared.schema;
        let is_path = layout.label_delimiter.as_ref().is_some_and(|mark| text.contains(mark));
        let class = if self.declared_hierarchy {
            deepest(schema, text)?
        } else if layout.label_map.is_some() {
            add_label(schema, layout, text)?
        } else if let Some(class) = schema.class_id(text).filter(|_| !is_path) {
            class
        } else {
            let (name, warning) = self.spellings.name(text);
            shared.warnings.extend(warning.map(|warning| format!("the label {warning}")));
            if number::is_absent(text) {
                let text = shown(text);
                shared.warnings.push(format!(
                    "the label {text} is read as a class; if it stands for none, pass --missing"
                ));
            }
            add_label(schema, layout, &name)?
        };
        self.spellings.remember(text, class);
        Ok(class)
    }
}

fn add_label(schema: &mut Schema, layout: &Layout, label: &str) -> Result<usize, ReadError> {
    let delimiter = layout.label_delimiter.as_deref();
    let (path, delimiter) = match (&layout.label_map, delimiter) {
        (Some(map), _) => {
            let unmapped =
                || ReadError::bad_row(format!("{} is not in the label map", shown(label)));
            let path = map.path(label).ok_or_else(unmapped)?;
            (path, delimiter.filter(|mark| path.contains(mark)).unwrap_or("/"))
        }
        (None, Some(delimiter)) if label.contains(delimiter) => (label, delimiter),
        _ => return schema.add_class(label).map_err(too_many),
    };
    let levels: Vec<_> = path.split(delimiter).map(str::trim).filter(|l| !l.is_empty()).collect();
    if levels.is_empty() {
        return Err(ReadError::bad_row(format!("the label {} has no level", shown(path))));
    }
    schema.add_class_path(&levels).map_err(too_many)
}

fn too_many(error: stream_core::Error) -> ReadError {
    ReadError::new(error).with_advice("if these are not the labels, pass --target")
}

/// A tree lists paths. A graph lists `parent/child` pairs, with `root` above the top.
fn declare_hierarchy(schema: &mut Schema, nodes: &[String]) -> Result<(), stream_core::Error> {
    let pair = |node: &String| node.matches('/').count() == 1;
    let graph = nodes.iter().all(pair) && nodes.iter().any(|node| node.starts_with("root/"));
    for node in nodes {
        match node.split_once('/').filter(|_| graph) {
            Some(("root", child)) => drop(schema.add_class(child)?),
            Some((parent, child)) => {
                let (parent, child) = (schema.add_class(parent)?, schema.add_class(child)?);
                schema.add_class_parent(child, parent)?;
            }
            None => drop(schema.add_class_path(&node.split('/').collect::<Vec<_>>())?),
        }
    }
    Ok(())
}

/// The lowest of the classes in `a@a/b@a/b/c`, which must all lie above it.
fn deepest(schema: &Schema, label: &str) -> Result<usize, ReadError> {
    let taxonomy = schema.taxonomy();
    let class = |node: &str| {
        let cause = || format!("{} is not in the declared hierarchy", shown(node));
        schema.class_id(node.trim()).ok_or_else(|| ReadError::bad_row(cause()))
    };
    let classes = label.split('@').map(class).collect::<Result<Vec<_>, _>>()?;
    let lowest = classes.iter().copied().max_by_key(|&class| taxonomy.depth(class));
    lowest
        .filter(|&lowest| classes.iter().all(|c| taxonomy.lineage(lowest).contains(c)))
        .ok_or_else(|| {
            ReadError::bad_row(format!(
                "{} lies on several branches, but a row has one class",
                shown(label)
            ))
        })
}
