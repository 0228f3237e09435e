//! The awkward files in `tests/inputs`, and those that the conformance battery learns from.

use crate::*;
use stream_io::stream_core::Dataset;

fn file(name: &str) -> Reader {
    Reader::open(format!("tests/inputs/{name}")).unwrap()
}

fn learning_file(name: &str) -> String {
    format!("../stream-checks/inputs/{name}.csv")
}

#[test]
fn a_comma_after_each_row_is_no_column() {
    let expected =
        ["1.5|0.25|calm", "7.25|3.5|surge", "2|0.01|calm", "8.5|4.75|surge", "1|0.5|calm"];
    assert_eq!(rest(&mut file("trailing-comma.arff")), expected);
}

#[test]
fn quoted_values() {
    let mut reader = file("quoted-values.arff");
    let expected = [
        "500|rye, dark|sold out",
        "750|plain white|left over",
        "250|baker's own|sold out",
        "400|50% spelt|left over",
        "300|crème|sold out",
        "600|plain white|left over",
    ];
    assert_eq!(rest(&mut reader), expected);
    let features = reader.schema().features();
    assert_eq!((features[0].name(), features[1].name()), ("weight in g", "loaf kind"));
    assert_eq!(features[1].values().len(), 5);
}

#[test]
fn sparse_rows() {
    let expected = [
        "2|0|clear|0|stay in",
        "0|1.5|clear|0|go",
        "0|0|clear|0|go",
        "?|0|low cloud|4|stay in",
        "0|3|clear|0.5|go",
    ];
    assert_eq!(rest(&mut file("sparse-rows.arff")), expected);
}

#[test]
fn keel() {
    let mut reader = file("keel-header.dat");
    let expected = [
        "1|0|smooth|negative",
        "9.5|6|rough|positive",
        "2.5|?|smooth|negative",
        "8|5|?|positive",
        "3|1|smooth|negative",
        "2|2|rough|negative",
    ];
    assert_eq!(rest(&mut reader), expected);
    assert_eq!(reader.layout().targets(), ["Class"]);
}

#[test]
fn a_date_is_a_number() {
    let expected =
        ["1614585600|40|punctual", "1614591000|95|late", "?|35|punctual", "1614672000|90|late"];
    assert_eq!(rest(&mut file("date-attribute.arff")), expected);
}

#[test]
fn damaged_files_name_the_place() {
    let mut cut = file("cut-last-row.arff");
    let parts = ["cut-last-row.arff", "line 9", "expected 3 values, found 2"];
    assert_mentions(&try_rows(&mut cut).unwrap_err(), &parts);
    assert_eq!(cut.schema().classes(), ["matt", "gloss"]);
    let error = try_rows(&mut file("undeclared-value.arff")).unwrap_err();
    assert_mentions(&error, &["line 8", "`socket`", "`Small`"]);
}

#[test]
fn a_spreadsheet_export() {
    let mut reader =
        ReadOptions::new().target("grade").open("tests/inputs/bom-target-first.csv").unwrap();
    let expected = ["4|2.5|keep", "9.5|1|scrap", "4.5|2|keep", "9|0.5|scrap", "3.5|2.5|keep"];
    assert_eq!(rest(&mut reader), expected);
}

#[test]
fn the_learning_files() {
    for (name, features, nominal, missing, class_rows) in [
        ("missing-cells", 4, &[2][..], 13, &[4, 3][..]),
        ("late-class-and-category", 2, &[3], 0, &[25, 25, 10]),
        ("one-class-chunks", 2, &[], 0, &[30, 30]),
        ("zero-variance", 3, &[], 0, &[19, 20, 1]),
        ("wide-underflow", 100, &[], 0, &[15, 15]),
        ("large-offset", 1, &[], 0, &[20, 20]),
        ("uneven-hierarchy", 2, &[], 0, &[6; 5]),
    ] {
        let data = Dataset::collect(Reader::open(learning_file(name)).unwrap()).unwrap();
        let (schema, rows) = (data.schema(), data.rows());
        let sizes = schema.features().iter().map(|f| f.values().len()).filter(|&n| n > 0);
        let count = |class| rows.classes().iter().filter(|&&c| c == Some(class)).count();
        assert_eq!(schema.features().len(), features, "{name}");
        assert_eq!(sizes.collect::<Vec<_>>(), nominal, "{name}");
        assert_eq!(rows.values().iter().filter(|x| x.is_nan()).count(), missing, "{name}");
        assert_eq!(
            (0..schema.classes().len()).map(count).collect::<Vec<_>>(),
            class_rows,
            "{name}"
        );
    }
}

#[test]
fn an_uneven_hierarchy() {
    let options = ReadOptions::new().label_delimiter("/");
    let data = Dataset::collect(options.open(learning_file("uneven-hierarchy")).unwrap()).unwrap();
    let classes = data.schema().classes();
    assert_eq!(classes.len(), 9);
    assert_eq!(classes.iter().filter(|name| name.ends_with("/other")).count(), 2);
}
