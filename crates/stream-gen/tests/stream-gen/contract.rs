//! What holds for every generator.

use crate::open;
use stream_core::{Batch, Record, Stream};
use stream_gen::{Generator, catalogue};

/// Every default, and settings that keep numbers between rows.
fn specs() -> Vec<String> {
    let moving = [
        "hyperplane:speed=0.01",
        "rbf:speed=0.01",
        "madelon:every=70,drift=incremental,irrelevant=2",
        "incremental:at=200,width=300,from=features,to=rbf",
        "features:every=30,of=(imbalance:queue=5,of=(drift:at=300,width=50))",
    ];
    catalogue().iter().map(|entry| entry.name).chain(moving).map(str::to_owned).collect()
}

/// The next rows, in a form in which missing values are equal.
fn next(stream: &mut Generator, rows: usize) -> (Vec<u64>, Vec<Option<usize>>) {
    let mut batch = Batch::default();
    assert_eq!(stream.read_batch(&mut batch, rows).unwrap(), rows);
    (batch.rows().values().iter().map(|x| x.to_bits()).collect(), batch.rows().classes().to_vec())
}

#[test]
fn the_seed_decides_the_rows() {
    for entry in catalogue() {
        let rows = |seed| next(&mut open(&format!("{}:seed={seed}", entry.name)), 50);
        assert!(rows(2) == rows(2) && rows(2) != rows(3), "{}", entry.name);
    }
}

#[test]
fn single_rows_are_those_of_a_batch() {
    for spec in specs() {
        let (mut stream, mut record) = (open(&spec), Record::default());
        let (mut values, mut classes) = (Vec::new(), Vec::new());
        while classes.len() < 900 && stream.read(&mut record).unwrap() {
            values.extend(record.values.iter().map(|x| x.to_bits()));
            classes.push(record.class);
        }
        assert!((values, classes) == next(&mut open(&spec), 900), "{spec}");
    }
}

#[test]
fn the_listed_defaults_can_be_typed_back() {
    for entry in catalogue() {
        let settings: Vec<_> =
            entry.params.iter().map(|p| format!("{}={}", p.key, p.value)).collect();
        let spelt = format!("{}:{}", entry.name.to_uppercase(), settings.join(", "));
        assert_eq!(next(&mut open(&spelt), 50), next(&mut open(entry.name), 50), "{spelt}");
    }
}

#[test]
fn a_clone_or_a_saved_copy_goes_on_with_the_same_rows() {
    let config = bincode::config::standard();
    for spec in specs() {
        let mut stream = open(&spec);
        next(&mut stream, 133);
        let bytes = bincode::serde::encode_to_vec(&stream, config).unwrap();
        let (mut loaded, _) = bincode::serde::decode_from_slice(&bytes, config).unwrap();
        let (mut clone, expected) = (stream.clone(), next(&mut stream, 300));
        assert!(next(&mut loaded, 300) == expected && next(&mut clone, 300) == expected, "{spec}");
    }
}

#[test]
fn a_damaged_state_is_refused_or_harmless() {
    let config = bincode::config::standard().with_limit::<1_000_000>();
    let (mut refused, mut batch) = (0, Batch::default());
    for spec in &specs()[catalogue().len()..] {
        let mut stream = open(spec);
        next(&mut stream, 133);
        let bytes = bincode::serde::encode_to_vec(&stream, config).unwrap();
        for place in (spec.len()..bytes.len()).step_by(1 + bytes.len() / 300) {
            let mut damaged = bytes.clone();
            damaged[place] ^= 0xc3;
            match bincode::serde::decode_from_slice::<Generator, _>(&damaged, config) {
                Ok((mut loaded, _)) => drop(loaded.read_batch(&mut batch, 50)),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 0);
    let mut saved = serde_json::to_value(open("hyperplane")).unwrap();
    saved["spec"] = "hyperplane:features=11".into();
    let error = serde_json::from_value::<Generator>(saved).unwrap_err();
    assert!(error.to_string().contains("does not fit"), "{error}");
}

#[test]
fn reading_allocates_nothing() {
    for spec in specs() {
        let (mut stream, mut batch) = (open(&spec), Batch::default());
        stream.read_batch(&mut batch, 100).unwrap();
        let read = || (0..10).map(|_| stream.read_batch(&mut batch, 100).unwrap()).sum::<usize>();
        let (rows, usage) = stream_checks::measure(read);
        assert_eq!((rows, usage.allocations), (1000, 0), "{spec}");
    }
}

#[test]
fn any_value_of_any_parameter_gives_valid_rows_or_a_refusal() {
    for entry in catalogue() {
        for param in &entry.params {
            for value in
                ["0", "1", "2", "0.5", "-1", "64", "1e15", "nan", "none", "true", "", "()", "1/1"]
            {
                let spec = format!("{}:{}={value}", entry.name, param.key);
                if let Ok(mut stream) = spec.parse::<Generator>() {
                    let read = stream.read_batch(&mut Batch::default(), 20);
                    assert!(matches!(read, Ok(20)), "{spec}: {read:?}");
                }
            }
        }
    }
}

#[test]
fn refusals_name_the_cause() {
    let deep = format!("{}sea{}", "noise:of=(".repeat(40), ")".repeat(40));
    let unbracketed = format!("{}sea", "noise:of=".repeat(1000));
    let many = format!("recurring:of={}sea", "sea/".repeat(300));
    for (spec, expected) in [
        ("see", "unknown generator `see`; accepted: sea, hyperplane"),
        (
            "drift:to=(sea:function=5)",
            "`function` cannot be `5`; accepted: a whole number from 1 to 4",
        ),
        ("sea:noise=10", "from 0 to 1"),
        ("drift:from=sea,to=led", "`sea` and `led` cannot be combined"),
        ("imbalance:shares=1/1/1", "up to 2 shares"),
        ("imbalance:to=0/0", "not all 0"),
        ("hyperplane:drifting=11", "at most the 10 features"),
        ("waveform:columns=3/30", "two columns from 1 to 21"),
        ("madelon:informative=1", "a corner of its own"),
        ("random-tree:nominal=0,numeric=0", "at least 1"),
        ("rbf:centroids=1e6,features=1e5", "too many numbers"),
        ("random-tree:depth=64,leaf_chance=0", "too many numbers"),
        ("hierarchy:depth=30", "too many classes"),
        (&deep, "nested more than 32"),
        (&unbracketed, "too many levels"),
        (&many, "too many generators"),
    ] {
        let message = spec.parse::<Generator>().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
