//! Progress bars, on a terminal only.

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Read;
use std::sync::LazyLock;

/// Downloads start inside cells, so their bars must share the terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A bar that disappears when it is dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    fn new(label: String, length: Option<u64>, counts: &str) -> Self {
        let template = format!("{{msg}} {{wide_bar}} {counts} {{elapsed}}");
        let style = ProgressStyle::with_template(&template);
        let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let bar = BARS.add(bar.with_message(label).with_finish(ProgressFinish::AndClear));
        bar.tick();
        Self(bar)
    }

    pub(crate) fn cells(label: String, cells: usize) -> Self {
        Self::new(label, Some(cells as u64), "{pos}/{len}")
    }

    pub(crate) fn bytes(label: String, bytes: Option<u64>) -> Self {
        Self::new(label, bytes, "{bytes}/{total_bytes}")
    }

    pub(crate) fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }

    /// `reader`, advancing the bar as it is read.
    pub(crate) fn watch<R: Read>(&self, reader: R) -> impl Read + use<R> {
        self.0.wrap_read(reader)
    }
}

/// Prints a warning without tearing the bars.
pub(crate) fn warn(text: &str) {
    BARS.suspend(|| eprintln!("warning: {text}"));
}
