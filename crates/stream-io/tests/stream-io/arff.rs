use crate::*;

const HEAD: &str =
    "@relation r\n@attribute x numeric\n@attribute k {a,'?',50%}\n@attribute c {p,q}\n@data\n";

#[test]
fn comments_and_a_quoted_question_mark() {
    let text = format!("% about\n{HEAD}% note\n1,'?',p % why\n2,?,q\n3,50%,?\n");
    let mut reader = open(&ReadOptions::new(), text);
    let (mut record, mut ids) = (Record::new(), Vec::new());
    while reader.read(&mut record).unwrap() {
        ids.push((record.values[1].to_string(), record.class));
    }
    assert_eq!(ids, [("1".into(), Some(0)), ("NaN".into(), Some(1)), ("2".into(), None)]);
}

#[test]
fn a_declared_value_can_be_made_missing() {
    let options = ReadOptions::new().missing("a").missing("q");
    assert_eq!(rows_with(&options, format!("{HEAD}1,a,p\n2,50%,q\n")), ["1|?|p", "2|50%|?"]);
}

#[test]
fn rows_carry_weights() {
    let mut reader =
        open(&ReadOptions::new(), format!("{HEAD}1,a,p, {{2.5}}\n{{0 1}},{{3}}\n1,a,p\n"));
    let mut record = Record::new();
    let weights = [(); 3].map(|()| reader.read(&mut record).map(|_| record.weight).unwrap());
    assert_eq!(weights, [2.5, 3.0, 1.0]);
}

#[test]
fn a_list_may_span_lines_and_strings_are_categories() {
    let text =
        "@relation r\n@attribute s string\n@attribute c {p,\n q,\n 'r}'}\n@data\n'a b',q\nz,'r}'\n";
    assert_eq!(rows(text), ["a b|q", "z|r}"]);
}

#[test]
fn keel_chooses_inputs_and_output() {
    let text = "@relation r\n@attribute c {p,q}\n@attribute id integer\n@attribute x real\n\
                @inputs x\n@outputs c\n@data\nq, 7, 1.5\n";
    assert_eq!(rows(text), ["1.5|q"]);
}

#[test]
fn date_formats() {
    for (format, cell) in [
        ("", "2021-03-01T08:00:00"),
        ("\"dd/MM/yy h:mm a\"", "'01/03/21 8:00 AM'"),
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"", "2021-03-01T09:00:00.000+0100"),
        ("'d MMM yyyy HH'", "'1 Mar 2021 08'"),
    ] {
        let text =
            format!("@relation r\n@attribute t date {format}\n@attribute c {{p}}\n@data\n{cell},p");
        assert_eq!(rows(text), ["1614585600|p"], "{format}");
    }
}

#[test]
fn faults_are_named() {
    for (row, cause) in [
        ("1,a,p,q", "expected 3 values, found 4"),
        ("1,'a,p", "quote"),
        ("one,a,p", "`one` is not a number"),
        ("1,a,z", "`z` is not among"),
        ("{3 1}", "not an index from 0 to 2"),
        ("{0 1,0 2}", "twice"),
        ("{0 1", "closing"),
        ("{0}", "no value"),
        ("1,a,p,{-1}", "weight"),
    ] {
        refused(format!("{HEAD}{row}\n"), &["test, line 6", cause]);
    }
    refused("@relation r\n@attribute x numeric\n", &["before `@data`"]);
    refused("@relation r\n@attribute x relational\n", &["line 2", "`x`", "`relational`"]);
    refused("@relation r\n@attribute x {a,b\n@data\n", &["line 2", "closing"]);
    refused("@attribute x real\n@attribute x real\n", &["line 2", "twice"]);
}
