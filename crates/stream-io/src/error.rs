use std::{fmt, io, sync::Arc};

/// Why a file could not be read: the place, the cause and, if there is one, the option that helps.
#[derive(Clone, Debug)]
pub struct ReadError(Box<Details>);

#[derive(Clone, Debug, Default)]
struct Details {
    file: String,
    line: Option<u64>,
    column: Option<String>,
    cause: String,
    bad_row: bool,
    source: Option<Arc<io::Error>>,
}

impl ReadError {
    /// A fault that ends the reading.
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self(Box::new(Details { cause: cause.to_string(), ..Details::default() }))
    }

    /// The system refused to open or read.
    pub(crate) fn io(source: io::Error) -> Self {
        let mut error = Self::new(&source);
        error.0.source = Some(Arc::new(source));
        error
    }

    /// A fault of one row, after which reading can go on.
    pub(crate) fn bad_row(cause: impl ToString) -> Self {
        let mut error = Self::new(cause);
        error.0.bad_row = true;
        error
    }

    pub(crate) fn is_bad_row(&self) -> bool {
        self.0.bad_row
    }

    pub(crate) fn in_file(mut self, file: &str) -> Self {
        file.clone_into(&mut self.0.file);
        self
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    pub(crate) fn in_column(mut self, column: &str) -> Self {
        self.0.column = Some(column.to_owned());
        self
    }

    pub(crate) fn with_advice(mut self, advice: &str) -> Self {
        self.0.cause = format!("{}; {advice}", self.0.cause);
        self
    }

    /// The path or name of the input.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line, counted from 1 in the whole file.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The name of the column.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.file())?;
        if let Some(line) = self.line() {
            write!(f, ", line {line}")?;
        }
        if let Some(column) = self.column() {
            write!(f, ", column {}", shown(column))?;
        }
        write!(f, ": {}", self.cause())
    }
}

impl std::error::Error for ReadError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

impl From<ReadError> for stream_core::Error {
    fn from(error: ReadError) -> Self {
        Self::Input(Box::new(error))
    }
}

/// A file's text inside a message: quoted, cut short, and harmless to a terminal.
pub(crate) fn shown(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut out = String::from("`");
    for (place, c) in text.chars().take(LONGEST + 1).enumerate() {
        match c {
            _ if place == LONGEST => out.push('…'),
            _ if c.is_control() => out.extend(c.escape_default()),
            _ => out.push(c),
        }
    }
    out + "`"
}

/// The first few of some names, for a message.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let first: Vec<_> = names.by_ref().take(12).map(|name| shown(name.as_ref())).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
