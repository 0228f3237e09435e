//! Figure 1: decision regions, on generated rows shaped like KEEL's paw.

use super::synthetic::schema;
use super::{OCEIS, TUNED, WINDOW_SVC};
use crate::reproduce::{Report, Study};
use anyhow::Result;
use freshet::report::{Figure, Plot};
use stats_incremental::random::Random;
use stream_core::Instance;

const SIDE: f64 = 10.0;
const GRID: usize = 80;
/// Rows of the majority and of the minority.
const ROWS: [usize; 2] = [250, 60];
/// The ellipses of the minority: a centre and two radii each.
const PADS: [[f64; 4]; 3] = [[3.0, 7.0, 1.0, 1.4], [5.8, 7.6, 1.0, 1.3], [6.4, 2.9, 1.9, 1.2]];

/// Points spread evenly over the pads, or over the square around them.
fn scatter(class: usize, random: &mut Random) -> Vec<(f64, f64)> {
    let on_pad =
        |(x, y): (f64, f64)| PADS.iter().any(|[u, v, a, b]| ((x - u) / a).hypot((y - v) / b) < 1.0);
    let anywhere = std::iter::repeat_with(|| (SIDE * random.uniform(), SIDE * random.uniform()));
    anywhere.filter(|&point| usize::from(on_pad(point)) == class).take(ROWS[class]).collect()
}

pub(super) fn figure(study: &Study, report: &mut Report) -> Result<()> {
    let (schema, random) = (schema(2)?, &mut Random::new(1, 0));
    let classes = [0, 1].map(|class| scatter(class, random));
    let mut figure = Figure::new("Figure 1: decision regions after one chunk");
    for method in [OCEIS, TUNED, WINDOW_SVC] {
        let mut learner = study.learner(method.spec, &schema, 1)?;
        for (class, points) in classes.iter().enumerate() {
            points
                .iter()
                .try_for_each(|&(x, y)| learner.learn(Instance::labelled(&[x, y], class)))?;
        }
        learner.flush()?;
        let mut grid = vec![vec![0; GRID]; GRID];
        for (row, cells) in grid.iter_mut().enumerate() {
            for (column, cell) in cells.iter_mut().enumerate() {
                let point = [column, row].map(|step| (step as f64 + 0.5) * SIDE / GRID as f64);
                *cell = learner.predict(&point)?.unwrap_or(0);
            }
        }
        let plot = Plot::new("x", "y")
            .x_range(0.0, SIDE)
            .y_range(0.0, SIDE)
            .regions(["majority", "minority"], grid)
            .points("majority", classes[0].clone())
            .points("minority", classes[1].clone());
        figure = figure.titled_panel(method.name, plot);
    }
    report.heading("Decision regions").prose("The paper illustrates the method on KEEL's paw data. These rows are generated in a like shape.");
    report.figure("figure1", &figure);
    Ok(())
}
