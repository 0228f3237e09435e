//! The four ways of giving a hierarchy.

use crate::*;
use stream_io::LabelMap;

const ROWS: [&str; 3] = ["1|tool/saw", "2|glue", "3|tool/saw"];

#[test]
fn every_form_gives_the_same_hierarchy() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.csv");
    std::fs::write(&path, "code;path\n7;tool;saw\n\n8;glue;\n").unwrap();
    let declared =
        "@relation r\n@attribute x real\n@attribute y hierarchical tool/saw,glue,tool\n@data\n";
    let new = ReadOptions::new;
    for (options, text) in [
        (new().label_delimiter("."), "x,y\n1,tool.saw\n2,glue\n3,tool . saw\n"),
        (new().target("a").target("b"), "b,x,a\nsaw,1,tool\n,2,glue\nsaw,3,tool\n"),
        (new().label_map(LabelMap::read(&path).unwrap()), "x,y\n1,7\n2,8\n3,7\n"),
        (new(), &format!("{declared}1,tool@tool/saw\n2,glue\n3,tool/saw\n")),
    ] {
        let mut reader = open(&options, text);
        assert_eq!(rest(&mut reader), ROWS);
        assert_eq!(reader.schema().classes(), ["tool", "tool/saw", "glue"]);
        assert_eq!(reader.schema().taxonomy().lineage(1), [0, 1]);
    }
    refused(format!("{declared}1,glue@tool/saw\n"), &["line 5", "several branches"]);
    refused(format!("{declared}1,nail\n"), &["line 5", "`nail`"]);
}

#[test]
fn a_declared_graph_has_classes_with_two_parents() {
    let text = "@attribute x real\n@attribute y hierarchical root/a,root/b,a/c,b/c\n@data\n1,c\n";
    let mut reader = open(&ReadOptions::new(), text);
    assert_eq!(rest(&mut reader), ["1|c"]);
    assert_eq!(reader.schema().taxonomy().parents(2), [0, 1]);
}

#[test]
fn labels_split_only_when_asked() {
    let mut reader = open(&ReadOptions::new(), "x,y\n1,km/h\n");
    assert_eq!(rest(&mut reader), ["1|km/h"]);
    assert!(reader.schema().taxonomy().is_flat());
}

#[test]
fn gaps_are_refused() {
    let levels = ReadOptions::new().target("a").target("b");
    refused_with(&levels, "x,a,b\n1,,saw\n", &["line 2", "`a`", "`b`"]);
    let map = ReadOptions::new().label_map([("7", "tool/saw")].into_iter().collect());
    let declared = "@attribute x real\n@attribute y {7,9}\n@data\n1,7\n";
    assert_eq!(rows_with(&map, declared), ["1|tool/saw"]);
    refused_with(&map, format!("{declared}2,9\n"), &["line 5", "label map"]);
    refused_with(&map, "x,y\n1,7\n2,9\n", &["line 3", "`9`", "label map"]);
}
