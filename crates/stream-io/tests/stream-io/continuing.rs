//! Further files for a schema that exists.

use crate::*;

fn after(options: &ReadOptions, text: &str) -> ReadOptions {
    let mut first = open(options, text);
    rest(&mut first);
    ReadOptions::new().continuing(first.schema().clone(), Some(first.layout().clone()))
}

fn trained() -> ReadOptions {
    after(&ReadOptions::new().ignore("id").target("y"), "id,y,x,k\nu,p,1,a\nv,q,2,7b\nw,q,2,a\n")
}

#[test]
fn columns_match_by_name_in_any_order_and_format() {
    let arff = "@attribute k {z,7b}\n@attribute x real\n@attribute y {r,q}\n@data\n7b,5,q\n{1 6}\n";
    for text in ["K;Y;x\n7b;q;5\nz;r;6\n", "u,q,5,7b\nv,r,6,z\n", arff] {
        let mut reader = open(&trained(), text);
        assert_eq!(rest(&mut reader), ["5|7b|q", "6|z|r"]);
        assert_eq!(reader.schema().classes(), ["p", "q", "r"]);
        assert_eq!(reader.schema().features()[1].values(), ["a", "7b", "z"]);
    }
}

#[test]
fn the_target_may_be_absent_only_when_allowed() {
    refused_with(&trained(), "k,x\na,5\n", &["target", "`y`"]);
    for text in ["k,x\na,5\n", "u,5,a\n", "5,a\n", "x,k,y\n5,a,\n"] {
        assert_eq!(rows_with(&trained().target_optional(true), text), ["5|a|?"], "{text}");
    }
}

#[test]
fn absent_and_extra_columns_are_named() {
    refused_with(&trained(), "x,y\n5,p\n", &["feature `k`"]);
    refused_with(&trained(), "1,2,3,4,5,6\n", &["6 values", "4 columns"]);
    let mut reader = open(&trained(), "x,k,y,note\n5,a,p,hello\n");
    assert_mentions(&reader.take_warnings().concat(), &["`note`", "ignored"]);
}

#[test]
fn a_single_feature_can_be_predicted() {
    let options = after(&ReadOptions::new(), "x,y\n1,p\n").target_optional(true);
    assert_eq!(rows_with(&options, "x\n5\n6\n"), ["5|?", "6|?"]);
}

#[test]
fn the_layout_carries_dates_missing_values_and_paths() {
    let options = ReadOptions::new().missing("-1").label_delimiter(".");
    let options = after(&options, "t,x,y\n31/01/1970,1,a.b\n");
    assert_eq!(rows_with(&options, "t,x,y\n02/01/1970,-1,a.c\n"), ["86400|?|a/c"]);
}

#[test]
fn without_a_layout_the_spare_column_is_the_target() {
    let options =
        ReadOptions::new().continuing(stream_io::stream_core::Schema::numeric(2, 2).unwrap(), None);
    assert_eq!(rows_with(&options, "label,x2,x1\n1,5,6\n"), ["6|5|1"]);
    assert_eq!(rows_with(&options, "6,5,1\n"), ["6|5|1"]);
}

#[test]
fn several_files_are_one_stream() {
    let folder = tempfile::tempdir().unwrap();
    let paths =
        [("a", "x,y\n1,p\n"), ("b", "y\tx\nq\t2\n"), ("c", "x,y\nbad,p\n")].map(|(name, text)| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        });
    let mut reader = ReadOptions::new().open_all(&paths[..2]).unwrap();
    assert_eq!(rest(&mut reader), ["1|p", "2|q"]);
    assert_eq!(reader.progress(), Some(1.0));
    let mut reader = ReadOptions::new().open_all(&paths).unwrap();
    assert_mentions(&try_rows(&mut reader).unwrap_err(), &["c, line 2"]);
    assert!(ReadOptions::new().open_all([&paths[0], &folder.path().join("typo")]).is_err());
}
