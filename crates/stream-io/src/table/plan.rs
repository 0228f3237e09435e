//! Settles how the rows of a file are to be read.

use super::roles::{self, Roles};
use super::{Table, infer};
use crate::text::number::Numbers;
use crate::{Layout, ReadError, ReadOptions, Role, limits};
use stream_core::Schema;

/// A [`Layout`], with what holds for this file alone.
pub(crate) struct Plan {
    pub(crate) layout: Layout,
    /// The columns that are the levels of the label.
    pub(crate) targets: Vec<usize>,
    pub(crate) numbers: Numbers,
}

impl Plan {
    /// Adds the file's features to `schema`, unless it continues that schema.
    pub(crate) fn new(
        table: &Table,
        options: &ReadOptions,
        schema: &mut Schema,
        warnings: &mut Vec<String>,
    ) -> Result<Self, ReadError> {
        if options.label_delimiter.as_deref() == Some("") {
            return Err(ReadError::new("--label-delimiter is empty"));
        }
        if table.fields.iter().any(|field| field.name.len() > limits::TEXT_BYTES) {
            let cause =
                format!("a column's name is over the limit of {} bytes", limits::TEXT_BYTES);
            return Err(ReadError::new(cause));
        }
        let earlier = options.earlier.as_ref().and_then(|(_, layout)| layout.as_ref());
        let Roles { columns, targets } = match options.earlier {
            Some(_) => roles::continued(table, options, (schema, earlier), warnings)?,
            None => roles::fresh(table, options, warnings)?,
        };
        for column in columns.iter().filter(|column| column.role.is_feature()) {
            let add = if column.role == Role::Nominal {
                Schema::add_nominal
            } else {
                Schema::add_numeric
            };
            add(schema, &column.name).map_err(ReadError::new)?;
        }
        let having = |roles: &[Role]| -> Vec<usize> {
            (0..columns.len()).filter(|&at| roles.contains(&columns[at].role)).collect()
        };
        let numbers = match options.decimal {
            _ if table.dialect.arff => Numbers::default(),
            Some(decimal) => Numbers::grouped(decimal),
            None => {
                let commas_separate = table.dialect.separator == crate::Separator::Byte(b',');
                let usual = earlier.map(|layout| layout.decimal).filter(|_| !commas_separate);
                infer::numbers(table, &having(&[Role::Numeric, Role::Weight]), usual)?
            }
        };
        let date_order = match options.date_order {
            Some(order) => Some(order),
            None => infer::date_order(
                table,
                &having(&[Role::Date]),
                earlier.and_then(|l| l.date_order),
            )?,
        };
        let mut missing = [&options.missing[..], earlier.map_or(&[], |l| &l.missing)].concat();
        missing.sort();
        missing.dedup();
        let layout = Layout {
            targets: targets.iter().map(|&at| columns[at].name.clone()).collect(),
            columns,
            named: table.named,
            decimal: numbers.decimal,
            date_order,
            missing,
            label_delimiter: options
                .label_delimiter
                .clone()
                .or_else(|| earlier?.label_delimiter.clone()),
            label_map: options.label_map.clone().or_else(|| earlier?.label_map.clone()),
        };
        Ok(Self { layout, targets, numbers })
    }
}
