//! The promise that a saved model opens, whole, in every later release.

use crate::Desk;
use std::path::Path;

#[test]
fn version_1_models_give_their_recorded_answers_and_go_on_learning() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models/v1");
    let (desk, recorded) = (Desk::new(), |name: &str| std::fs::read(folder.join(name)).unwrap());
    desk.write("rows.csv", recorded("rows.csv"));
    let files = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
    let files: Vec<_> = files.map(|name| name.into_string().unwrap()).collect();
    let names: Vec<_> = files.iter().filter_map(|file| file.strip_suffix(".model")).collect();
    for learner in freshet::learners() {
        assert!(names.contains(&learner.name()), "run record.sh for {}", learner.name());
    }
    for name in names {
        desk.write("m", recorded(&format!("{name}.model")));
        let expected = crate::text(&recorded(&format!("{name}.csv")));
        let found = desk.run("predict rows.csv --proba --model m");
        assert_eq!(found.lines().count(), expected.lines().count(), "{name}");
        for (found, expected) in found.split([',', '\n']).zip(expected.split([',', '\n'])) {
            // Another CPU's vector instructions may round differently.
            let close = matches!((found.parse::<f64>(), expected.parse::<f64>()), (Ok(a), Ok(b)) if (a - b).abs() < 1e-3);
            assert!(close || found == expected, "{name}: {found} is not {expected}");
        }
        assert_eq!(desk.json("train rows.csv --resume --model m")[0]["rows_seen"], 150, "{name}");
    }
}
