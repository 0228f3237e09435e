//! Criterion's view of every learner and of the readers, for judging one change against another:
//! `cargo bench -p xtask --features criterion -- FILTER`.

use criterion::{Criterion, Throughput};
use std::io::Cursor;
use stream_core::{Batch, Dataset, Predictions, Stream};
use stream_io::{Format, ReadOptions, Writer};

const ROWS: u64 = 10_000;
const BLOCK: usize = 1024;

fn learners(criterion: &mut Criterion, name: &str, data: &Dataset) -> anyhow::Result<()> {
    let mut group = criterion.benchmark_group(format!("test-then-train/{name}"));
    group.throughput(Throughput::Elements(ROWS)).sample_size(10);
    for info in freshet::learners() {
        let untrained = freshet::learner(&info.name().parse()?, data.schema())?;
        group.bench_function(info.name(), |bencher| {
            bencher.iter(|| {
                let (mut learner, mut predictions) = (untrained.clone(), Predictions::new());
                for block in data.rows().chunks(BLOCK) {
                    learner.test_then_train(block, &mut predictions).expect("the rows fit");
                }
                predictions
            });
        });
    }
    group.finish();
    Ok(())
}

fn readers(criterion: &mut Criterion, name: &str, data: &Dataset) -> anyhow::Result<()> {
    let mut group = criterion.benchmark_group(format!("read/{name}"));
    for format in [Format::Csv, Format::Arff] {
        let mut writer = Writer::new(Vec::new(), format, name, data.schema())?;
        data.rows().iter().try_for_each(|row| writer.write(row))?;
        let text: std::sync::Arc<[u8]> = writer.finish()?.into();
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(format.to_string(), |bencher| {
            bencher.iter(|| {
                let reader = ReadOptions::new().from_reader(name, Cursor::new(text.clone()));
                let (mut reader, mut batch) = (reader.expect("we wrote it"), Batch::default());
                while reader.read_batch(&mut batch, BLOCK).expect("we wrote it") > 0 {}
            });
        });
    }
    group.finish();
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    // All numeric, and a mixture of numeric and nominal. Both have two classes.
    for name in ["hyperplane", "agrawal"] {
        let data = Dataset::collect(stream_gen::generator(&name.parse()?)?.take(ROWS))?;
        learners(&mut criterion, name, &data)?;
        readers(&mut criterion, name, &data)?;
    }
    criterion.final_summary();
    Ok(())
}
