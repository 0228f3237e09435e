use crate::*;
use proptest::prelude::*;
use stream_io::stream_core::{Dataset, Instance, Schema};
use stream_io::{Format, Writer, csv_cell};

#[test]
fn formulas_stay_text() {
    for (text, cell) in [
        ("=1+1", "'=1+1"),
        ("@SUM(A1,A2)", "\"'@SUM(A1,A2)\""),
        (" +cmd", "' +cmd"),
        ("-a", "'-a"),
        ("'=a", "''=a"),
        ("-1.5", "-1.5"),
        ("say \"hi\"", "\"say \"\"hi\"\"\""),
    ] {
        assert_eq!(csv_cell(text), cell);
    }
}

#[test]
fn arff_is_written_as_weka_expects() {
    let mut schema = Schema::numeric(1, 0).unwrap();
    schema.add_class("it's").unwrap();
    let mut writer = Writer::new(Vec::new(), Format::Arff, "my data", &schema).unwrap();
    writer.write(Instance::labelled(&[f64::NAN], 0)).unwrap();
    assert!(writer.write(Instance::labelled(&[1.0], 1)).is_err());
    let expected = "@relation 'my data'\n\n@attribute x1 numeric\n@attribute class {'it\\'s'}\n\n@data\n?,'it\\'s'\n";
    assert_eq!(String::from_utf8(writer.finish().unwrap()).unwrap(), expected);
}

fn assert_round_trip(format: Format, name: &str, rows: &[(f64, String, String)]) {
    let mut schema = Schema::numeric(1, 0).unwrap();
    schema.add_nominal(name).unwrap();
    let number = |(x, value, label): &(f64, String, String)| {
        ([*x, schema.add_value(1, value).unwrap() as f64], schema.add_class(label).unwrap())
    };
    let rows: Vec<_> = rows.iter().map(number).collect();
    let mut writer = Writer::new(Vec::new(), format, name, &schema).unwrap();
    rows.iter()
        .for_each(|(values, class)| writer.write(Instance::labelled(values, *class)).unwrap());
    let data =
        Dataset::collect(open(&ReadOptions::new().nominal("2"), writer.finish().unwrap())).unwrap();
    assert_eq!(data.schema(), &schema);
    assert!(
        data.rows()
            .iter()
            .eq(rows.iter().map(|(values, class)| Instance::labelled(values, *class)))
    );
}

fn table(text: &'static str) -> impl Strategy<Value = Vec<(f64, String, String)>> {
    let number = (-1.0..1.0, -300..100).prop_map(|(x, power): (f64, i32)| x * 10f64.powi(power));
    prop::collection::vec((number, text, text), 1..12)
}

/// Without space at either end, which CSV does not keep.
const CSV_TEXT: &str = "[a'\"=@,;|%{é\\\\-]([ab'\"=,;| \t\n?]{0,4}[a'\",?])?";
const ARFF_TEXT: &str = "[a'\"=@,;%{}é\\\\ \t\r\n?-]{0,5}";

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn csv_reads_back_the_same(name in CSV_TEXT, rows in table(CSV_TEXT)) {
        assert_round_trip(Format::Csv, &name, &rows);
    }

    #[test]
    fn arff_reads_back_the_same(name in ARFF_TEXT, rows in table(ARFF_TEXT)) {
        assert_round_trip(Format::Arff, &name, &rows);
    }
}
