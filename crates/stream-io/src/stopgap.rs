use crate::text::{cells::{Cells, Dialect}, lines::Lines, source::{self, Bytes, Source}};
use crate::*;
use std::path::{Path, PathBuf};
use stream_core::{Batch, Error, Record, Schema, Stream};
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LabelMap(std::collections::BTreeMap<String, String>);
impl LabelMap { pub fn read(_: impl AsRef<Path>) -> Result<Self, ReadError> { Err(ReadError::new("no")) } }
impl FromIterator<(String, String)> for LabelMap { fn from_iter<T: IntoIterator<Item = (String, String)>>(i: T) -> Self { Self(i.into_iter().collect()) } }
pub struct Reader { lines: Lines, cells: Cells, dialect: Dialect, schema: Schema, layout: Layout, name: String, o: ReadOptions, rest: Vec<PathBuf> }
impl Reader {
    pub fn open(p: impl AsRef<Path>) -> Result<Self, ReadError> { ReadOptions::new().open(p) }
    pub(crate) fn of_paths(o: &ReadOptions, mut p: Vec<PathBuf>) -> Result<Self, ReadError> {
        let s = Source::open(&p.remove(0))?;
        Ok(Self { rest: p, ..Self::of_bytes(o, &s.name, s.bytes)? })
    }
    pub(crate) fn of_bytes(o: &ReadOptions, name: &str, b: Bytes) -> Result<Self, ReadError> {
        let (mut lines, _) = source::lines(b, Default::default())?;
        let (mut cells, mut cols) = (Cells::default(), Vec::<(String, Option<Vec<String>>)>::new());
        let arff = name.contains(".arff") || name.contains(".dat");
        let dialect = if arff { Dialect::ARFF } else { Dialect::csv(Separator::Byte(b',')) };
        while arff && lines.advance()? {
            let t = lines.text()?.trim(); let l = t.to_lowercase();
            if l.starts_with("@data") { break }
            if l.starts_with("@attribute") {
                let r = t[10..].trim();
                let n = if r.starts_with('\'') { r[1..].split('\'').next() } else { r.split([' ', '\t', '{']).next() }.unwrap().to_owned();
                let v = r.split_once('{').map(|(_, v)| { cells.split(v.trim_end_matches('}').as_bytes(), dialect).unwrap(); cells.texts().map(String::from).collect() });
                cols.push((n, v));
            }
        }
        if !arff {
            lines.advance()?; cells.read(&mut lines, dialect)?;
            cols = cells.texts().map(|n| (n.to_owned(), None)).collect();
            if o.earlier.is_none() { lines.holding(|l| { let p = l.place(); l.advance()?; cells.read(l, dialect)?; l.rewind(p); Ok::<_, ReadError>(()) })?;
            for (c, t) in cols.iter_mut().zip(cells.texts()) { if t.parse::<f64>().is_err() { c.1 = Some(vec![]) } } }
        }
        let (mut schema, before) = o.earlier.clone().unwrap_or_default();
        let mut layout = before.unwrap_or_default();
        if layout.targets.is_empty() { layout.targets = vec![o.targets.first().unwrap_or(&cols.last().unwrap().0).clone()] }
        layout.label_delimiter = layout.label_delimiter.or(o.label_delimiter.clone());
        layout.columns.clear();
        for (name, v) in cols {
            let (role, feature) = if layout.targets.contains(&name) {
                if layout.label_delimiter.is_none() { for c in v.iter().flatten() { schema.add_class(c).unwrap(); } }
                (Role::Target, None)
            } else if o.ignored.contains(&name) { (Role::Ignored, None) } else {
                let f = schema.feature_id(&name).unwrap_or_else(|| if v.is_some() { schema.add_nominal(&name) } else { schema.add_numeric(&name) }.unwrap());
                for c in v.iter().flatten() { schema.add_value(f, c).unwrap(); }
                (if schema.features()[f].is_nominal() { Role::Nominal } else { Role::Numeric }, Some(f))
            };
            layout.columns.push(Column { name, role, feature });
        }
        Ok(Self { lines, cells, dialect, schema, layout, name: name.into(), o: o.clone(), rest: vec![] })
    }
    pub fn layout(&self) -> &Layout { &self.layout }
    pub fn take_warnings(&mut self) -> Vec<String> { vec![] }
    pub fn summary(&self) -> Summary {
        Summary { name: self.name.clone(), format: Format::Csv, gzip: false, separator: self.dialect.separator, decimal: Decimal::Point, header: true, skipped_lines: 0, columns: self.layout.columns.clone(), warnings: vec![], skipped_rows: 0, skipped_examples: vec![] }
    }
}
impl Stream for Reader {
    fn schema(&self) -> &Schema { &self.schema }
    fn read(&mut self, r: &mut Record) -> Result<bool, Error> {
        loop {
            if !self.lines.advance()? {
                if self.rest.is_empty() { return Ok(false) }
                *self = Self::of_paths(&self.o.clone().continuing(self.schema.clone(), Some(self.layout.clone())), self.rest.clone())?;
                continue;
            }
            self.cells.read(&mut self.lines, self.dialect)?;
            if self.cells.used() > 0 { break }
        }
        r.values.clear(); r.values.resize(self.schema.features().len(), f64::NAN); r.class = None;
        for (c, t) in self.layout.columns.iter().zip(self.cells.texts()) {
            match (c.role, c.feature) {
                _ if matches!(t, "" | "?" | "<null>") => {}
                (Role::Target, _) => r.class = Some(match &self.layout.label_delimiter { Some(d) => self.schema.add_class_path(&t.split(d.as_str()).collect::<Vec<_>>())?, None => self.schema.add_class(t)? }),
                (Role::Nominal, Some(f)) => r.values[f] = self.schema.add_value(f, t)? as f64,
                (_, Some(f)) => r.values[f] = fast_float2::parse(t).map_err(|_| ReadError::new("not a number").at_line(self.lines.number()))?,
                _ => {}
            }
        }
        Ok(true)
    }
    fn read_batch(&mut self, b: &mut Batch, limit: usize) -> Result<usize, Error> {
        let mut r = Record::new(); b.clear(); b.grow(&self.schema)?; let mut rev = self.schema.revision();
        while b.len() < limit && (b.is_empty() || !self.o.live || self.lines.is_ready()) && self.read(&mut r)? { if rev != self.schema.revision() { rev = self.schema.revision(); b.grow(&self.schema)? } b.push(r.instance())? }
        Ok(b.len())
    }
}
