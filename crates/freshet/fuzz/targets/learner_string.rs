//! Learner strings, and the models that they build.
//!
//! The text is tried as it is. Then its first character picks a learner and each control character
//! becomes one of that learner's keys, so that the search need not spell them out.
#![no_main]

use freshet::Model;
use freshet::stream_core::params::Spec;

fn build(text: &str) {
    let Ok(spec) = text.parse::<Spec>() else { return };
    let again = spec.to_string().parse::<Spec>().expect("a string reads as it prints");
    assert_eq!(again.to_string(), spec.to_string());
    if let Ok(mut model) = Model::new(&spec, &freshet_fuzz::schema(), None) {
        freshet_fuzz::exercise(&mut model, 24);
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    build(text);
    let mut chars = text.chars();
    let Some(first) = chars.next() else { return };
    let info = freshet::learners()[first as usize % freshet::learners().len()];
    let (keys, mut text) = (info.parameters(), format!("{}:", info.name()));
    for c in chars {
        if c >= ' ' || keys.is_empty() {
            text.push(c);
        } else {
            let comma = if text.ends_with(':') { "" } else { "," };
            text += &format!("{comma}{}=", keys[c as usize % keys.len()].key);
        }
    }
    build(&text);
});
