use crate::{recode, seeded};
use proptest::prelude::*;
use std::collections::BTreeSet;
use stream_core::{Error, Schema, Shape, limits};

#[test]
fn a_name_keeps_its_id_and_its_kind() {
    let mut schema = Schema::new();
    assert_eq!(schema.add_numeric("depth").unwrap(), 0);
    assert_eq!(schema.add_nominal("bed").unwrap(), 1);
    assert_eq!(schema.add_value(1, "sand").unwrap(), 0);
    let revision = schema.revision();
    assert_eq!(schema.add_numeric("depth").unwrap(), 0);
    assert_eq!(schema.add_value(1, "sand").unwrap(), 0);
    assert_eq!(
        schema.add_nominal("depth").unwrap_err().to_string(),
        "feature `depth` is numeric, not nominal"
    );
    assert!(schema.add_value(0, "deep").is_err());
    assert_eq!(schema.revision(), revision);
}

#[test]
fn equal_names_under_two_parents_are_two_classes() {
    let mut schema = Schema::new();
    let saw = schema.add_class_path(&["tool", "saw", "other"]).unwrap();
    let oil = schema.add_class_path(&["paint", "other"]).unwrap();
    assert_eq!(schema.classes(), ["tool", "tool/saw", "tool/saw/other", "paint", "paint/other"]);
    assert_eq!(schema.taxonomy().lineage(saw), [0, 1, 2]);
    assert_eq!(schema.taxonomy().lineage(oil), [3, 4]);
    assert_eq!(schema.taxonomy().top(), [0, 3]);
    assert!(schema.add_class_parent(0, saw).unwrap_err().to_string().contains("cycle"));
}

#[test]
fn limits_are_refused_by_name() {
    let error = Schema::numeric(0, limits::CLASSES + 1).unwrap_err();
    assert_eq!(error.to_string(), "too many classes: the limit is 10000");
    assert!(Schema::new().add_class_path(&["a"; limits::HIERARCHY_DEPTH]).is_ok());
    let too_deep = Schema::new().add_class_path(&["a"; limits::HIERARCHY_DEPTH + 1]);
    assert!(matches!(too_deep, Err(Error::Limit { .. })));
}

#[test]
fn a_shape_follows_additions_only() {
    let mut shape = Shape::of(&Schema::numeric(2, 2).unwrap());
    assert!(!shape.grow(&Schema::numeric(2, 2).unwrap()).unwrap());
    assert!(shape.grow(&Schema::numeric(3, 2).unwrap()).unwrap());
    assert!(shape.grow(&Schema::numeric(4, 1).unwrap()).is_err());
    let mut retyped = Schema::numeric(2, 2).unwrap();
    retyped.add_nominal("x3").unwrap();
    assert!(shape.grow(&retyped).is_err());
    assert_eq!((shape.features(), shape.classes()), (3, 2));
}

#[test]
fn a_contradictory_saved_schema_is_refused() {
    let features: Vec<(String, Option<Vec<String>>)> = Vec::new();
    let load = |classes: Vec<&str>, links: Vec<(usize, usize)>| {
        recode::<Schema>(&(&features, classes, links))
    };
    assert!(load(vec!["a", "b"], vec![(1, 0)]).is_ok());
    assert!(load(vec!["a", "a"], vec![]).unwrap_err().contains("twice"));
    assert!(load(vec!["a", "b"], vec![(1, 0), (0, 1)]).unwrap_err().contains("cycle"));
    assert!(load(vec!["a"], vec![(0, 5)]).unwrap_err().contains("not among"));
}

fn ancestors(links: &[(usize, usize)], class: usize) -> BTreeSet<usize> {
    let above =
        links.iter().filter(|link| link.0 == class).flat_map(|link| ancestors(links, link.1));
    above.chain([class]).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn lineages_match_a_plain_search(wanted in prop::collection::vec((0..8_usize, 0..8_usize), 0..16)) {
        let mut schema = Schema::numeric(1, 8).unwrap();
        let mut links = Vec::new();
        for (class, parent) in wanted {
            let cycle = ancestors(&links, parent).contains(&class);
            prop_assert_eq!(schema.add_class_parent(class, parent).is_err(), cycle);
            links.extend((!cycle).then_some((class, parent)));
        }
        for class in 0..8 {
            let lineage = schema.taxonomy().lineage(class);
            prop_assert_eq!(lineage.len(), ancestors(&links, class).len());
            for (place, &node) in lineage.iter().enumerate() {
                prop_assert!(ancestors(&links, node).iter().all(|above| lineage[..=place].contains(above)));
            }
        }
        prop_assert_eq!(recode::<Schema>(&schema).unwrap(), schema);
    }
}

#[test]
fn a_copy_follows_its_original_and_no_stranger() {
    let mut original = Schema::numeric(1, 1).unwrap();
    let soil = original.add_nominal("soil").unwrap();
    original.add_value(soil, "clay").unwrap();
    let mut copy = original.clone();
    original.add_value(soil, "peat").unwrap();
    let bed = original.add_nominal("bed").unwrap();
    original.add_value(bed, "sand").unwrap();
    original.add_class_path(&["tree", "ash"]).unwrap();

    let behind = copy.clone();
    copy.follow(&original).unwrap();
    assert_eq!(copy, original);
    assert!(copy.follow(&behind).is_err());
    assert!(copy.follow(&Schema::numeric(5, 5).unwrap()).is_err());
    assert_eq!(copy, original);
}
