use crate::{recode, seeded};
use proptest::prelude::*;
use stream_core::explanation::Table;
use stream_core::support::{ChunkBuffer, DriftLog, argmax, softmax};
use stream_core::{Batch, Dataset, DriftEvent, Error, Instance, Schema, Stream};

#[test]
fn each_fault_of_a_row_is_named() {
    let mut schema = Schema::numeric(1, 2).unwrap();
    schema.add_nominal("bed").unwrap();
    schema.add_value(1, "sand").unwrap();
    let mut batch = Batch::new(&schema);
    for (row, message) in [
        (Instance::labelled(&[f64::INFINITY, 0.0], 0), "feature 0 is inf"),
        (Instance::labelled(&[1.0, 1.0], 0), "feature 1 is 1, which is not the index"),
        (Instance::labelled(&[1.0, -0.5], 0), "feature 1 is -0.5"),
        (Instance::labelled(&[1.0, 0.0], 2), "class 2 is not among the 2 classes"),
        (Instance::labelled(&[1.0, 0.0], 0).with_weight(-1.0), "weight is -1"),
    ] {
        let error = batch.push(row).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(batch.is_empty());
}

#[test]
fn rows_made_in_place_are_kept_up_to_the_first_fault() {
    let mut schema = Schema::numeric(1, 2).unwrap();
    schema.add_nominal("bed").unwrap();
    schema.add_value(1, "sand").unwrap();
    for (bad, class, message) in [
        ([-1e300, 0.0], Some(0), "feature 0 is -1e300"),
        ([1.0, 0.25], Some(0), "feature 1 is 0.25"),
        ([1.0, -1.0], Some(0), "feature 1 is -1"),
        ([1.0, 0.0], Some(2), "class 2 is not"),
        ([1.0, 0.0], None, "the source ran dry"),
    ] {
        let (mut batch, mut made) = (Batch::new(&schema), 0);
        let error = batch.push_with(3000, |values| {
            made += 1;
            values.copy_from_slice(&if made == 1501 { bad } else { [f64::from(made), f64::NAN] });
            match made {
                1501 => class.map(Some).ok_or(Error::Unsupported("the source ran dry".into())),
                _ => Ok(Some(1)),
            }
        });
        assert!(error.unwrap_err().to_string().contains(message), "{message}");
        assert!(batch.rows().iter().map(|row| row.values[0]).eq((1..=1500).map(f64::from)));
        assert!(batch.rows().iter().all(|row| row.class == Some(1) && row.weight == 1.0));
    }
}

#[test]
fn held_rows_miss_a_new_feature() {
    let mut batch = Batch::new(&Schema::numeric(2, 1).unwrap());
    batch.push(Instance::labelled(&[1.0, 2.0], 0)).unwrap();
    batch.push(Instance::unlabelled(&[3.0, 4.0])).unwrap();
    batch.grow(&Schema::numeric(3, 1).unwrap()).unwrap();
    let batch: Batch = recode(&batch).unwrap();
    assert_eq!(format!("{:?}", batch.rows().values()), "[1.0, 2.0, NaN, 3.0, 4.0, NaN]");
    assert_eq!(batch.rows().classes(), [Some(0), None]);
}

#[test]
fn votes_survive_underflow_and_nan() {
    assert_eq!(argmax(&[f64::NAN, 2.0, 2.0]), Some(1));
    assert_eq!(argmax(&[]), None);
    let mut scores = [-2000.0, -2000.0 + 3_f64.ln(), f64::NAN];
    assert!(softmax(&mut scores));
    assert!((scores[0] - 0.25).abs() < 1e-9 && (scores[1] - 0.75).abs() < 1e-9 && scores[2] == 0.0);
    assert!(!softmax(&mut [f64::NEG_INFINITY]));
}

#[test]
fn the_drift_log_keeps_the_latest() {
    let mut log = DriftLog::default();
    (0..300).for_each(|row| log.push(DriftEvent::new(row, 1.0, None)));
    assert_eq!((log.events().len(), log.events()[0].row), (DriftLog::KEPT, 44));
}

#[test]
fn a_table_aligns_numbers_and_escapes_control_characters() {
    let mut table = Table::new("", ["name", "n", "mean"]);
    table.push(["a\nb".into(), 120_usize.into(), 0.012345.into()]);
    table.push(["c".into(), 7_usize.into(), 1234.56.into()]);
    assert_eq!(table.to_string(), "name    n     mean\na\\nb  120  0.01235\nc       7     1235\n");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn chunks_hold_the_labelled_rows_in_order(
        labelled in prop::collection::vec(any::<bool>(), 0..60),
        (size, block, limit) in (1..9_usize, 1..20_usize, 0..70_usize),
    ) {
        let mut data = Dataset::new(Schema::numeric(1, 1).unwrap());
        for (place, &known) in labelled.iter().enumerate() {
            let values = [place as f64];
            data.push(if known { Instance::labelled(&values, 0) } else { Instance::unlabelled(&values) }).unwrap();
        }
        let mut stream = data.stream().take(limit as u64);
        let (mut batch, mut buffer) = (Batch::default(), ChunkBuffer::new(data.schema(), size).unwrap());
        let mut chunks = Vec::new();
        while stream.read_batch(&mut batch, block).unwrap() > 0 {
            let mut rows = batch.rows();
            while !rows.is_empty() {
                rows = buffer.fill(rows).unwrap();
                if buffer.is_full() {
                    chunks.push(buffer.rows().values().to_vec());
                    buffer.clear();
                }
            }
        }
        let expected: Vec<f64> = (0..labelled.len().min(limit)).filter(|&p| labelled[p]).map(|p| p as f64).collect();
        prop_assert_eq!(chunks, expected.chunks_exact(size).collect::<Vec<_>>());
    }
}
