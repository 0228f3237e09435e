//! Model files of every learner.
//!
//! The bytes are tried as a file. Then they are taken as edits to a trained model, whose checksum
//! is mended so that the damage reaches the learner's own checks.
#![no_main]

use freshet::stream_core::params::Spec;
use freshet::{LearnerInfo, Model, Scaling};
use std::sync::LazyLock;

static FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let learners = freshet::learners();
    let scaled = (&learners[learners.len() / 2], Some(Scaling::YeoJohnson));
    learners.iter().map(|info| (info, None)).chain([scaled]).map(trained).collect()
});

fn trained((info, scaling): (&LearnerInfo, Option<Scaling>)) -> Vec<u8> {
    let mut spec = Spec::named(info.name());
    for (key, value) in [("chunk", 20), ("first_chunk", 20), ("members", 3), ("grace", 10)] {
        let mut smaller = spec.clone();
        smaller.set(key, value);
        if info.resolve(&smaller).is_ok() {
            spec = smaller;
        }
    }
    let mut model = Model::new(&spec, &freshet_fuzz::schema(), scaling).expect("valid settings");
    freshet_fuzz::exercise(&mut model, 70);
    model.to_bytes().expect("a small model")
}

fn open(bytes: &[u8]) {
    if let Ok(mut model) = Model::from_bytes(bytes) {
        freshet_fuzz::exercise(&mut model, 24);
        let _ = model.to_bytes();
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    open(bytes);
    let [choice, edits @ ..] = bytes else { return };
    let mut file = FILES[usize::from(*choice) % FILES.len()].clone();
    file.truncate(file.len() - 4);
    for &[low, high, kind, value] in edits.as_chunks::<4>().0.iter().take(4) {
        let at = usize::from(u16::from_le_bytes([low, high])) % file.len();
        let floats = [0.0, -1.0, 1e-320, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
        let edit = match kind % 5 {
            0 => vec![value],
            1 => vec![file[at] ^ (1 << (value % 8))],
            2 => u64::from(value).to_le_bytes().to_vec(),
            3 => (u64::MAX >> (value % 64)).to_le_bytes().to_vec(),
            _ => floats[usize::from(value) % floats.len()].to_le_bytes().to_vec(),
        };
        file[at..].iter_mut().zip(edit).for_each(|(byte, edited)| *byte = edited);
    }
    file.extend(crc32fast::hash(&file).to_le_bytes());
    open(&file);
});
