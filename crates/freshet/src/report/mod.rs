//! Charts, tables and pages: the drawing code behind `evaluate --report`, `compare` and the
//! reproduction of the papers.
//!
//! Everything is rendered to a `String`, and nothing fails: a value that cannot be drawn, such as
//! NaN, leaves a gap. Names and labels stay text in every format.
//!
//! ```
//! use freshet::report::{Cell, Figure, Page, Plot, Table};
//!
//! let curve = Plot::new("rows", "accuracy").line("kue", [(1000.0, 0.71), (2000.0, 0.78)]);
//! let mut scores = Table::new("Scores", ["learner", "accuracy"]);
//! scores.push([Cell::from("<kue>"), Cell::number(0.7812, 2)]);
//!
//! let mut page = Page::new("Electricity");
//! page.table(scores).figure("curve", &Figure::new("Learning curve").panel(curve));
//! assert!(page.html().contains("&lt;kue&gt;"));
//! assert!(page.markdown().contains("(curve.svg)"));
//! ```

mod axis;
mod bars;
mod canvas;
mod escape;
mod evaluation;
mod figure;
mod heat_map;
mod legend;
mod metric;
mod page;
mod plot;
mod ranks;
mod table;
#[cfg(test)]
mod tests;
mod tree;

pub use bars::Bars;
pub use evaluation::{EvaluationReport, evaluation};
pub use figure::{Figure, Panel};
pub use heat_map::HeatMap;
pub(crate) use metric::{Metric, csv_score};
pub use page::Page;
pub use plot::Plot;
pub use ranks::RankDiagram;
pub use table::{Cell, Table, Tone};
