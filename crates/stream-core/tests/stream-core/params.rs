use crate::{recode, seeded};
use proptest::prelude::*;
use stream_core::params::Spec;
use stream_core::{ParamError, Params, limits};

stream_core::params! {
    struct Example {
        /// How many.
        first_chunk: usize = 10 => 1..=1_000_000;
        /// How sure.
        delta: f64 = 1e-7 => 0.0..=1.0;
        /// How deep.
        depth: Option<u32> = None => 1..=9;
        /// How much.
        shares: Vec<f64> = Vec::new();
    }
    presets {
        /// Fewer.
        small { first_chunk: 2, depth: Some(3) }
    }
}

fn parse(text: &str) -> Result<Example, ParamError> {
    text.parse::<Spec>()?.params()
}

#[test]
fn settings_are_read_as_people_type_them() {
    let expected = Example::small().first_chunk(100_000).shares(vec![0.25, 0.75]);
    assert_eq!(parse("x: First-Chunk = 1e5, preset=SMALL, shares=0.25/0.75,").unwrap(), expected);
    assert_eq!(Example::presets()[0].value, "first_chunk=2,depth=3");
}

#[test]
fn a_refusal_lists_what_is_accepted() {
    for (text, message) in [
        (
            "x:chunk=1",
            "unknown parameter `chunk`; accepted: first_chunk, delta, depth, shares, preset",
        ),
        ("x:preset=big", "unknown preset `big`; accepted: small"),
        ("x:delta=nan", "`delta` cannot be `nan`; accepted: a number from 0 to 1"),
        ("x:depth=10", "`depth` cannot be `10`; accepted: a whole number from 1 to 9, or none"),
        ("x:first_chunk=2.5", "`first_chunk` cannot be `2.5`"),
        ("x:delta", "`delta` is not a key and a value"),
        ("x:delta=0,delta=1", "`delta` is set twice"),
        ("x:delta=(0", "do not pair up"),
        ("delta=0", "does not start with a name"),
        (&format!("x:a={}", "(".repeat(limits::SPEC_DEPTH + 1)), "nested more than 32 deep"),
        (&"x".repeat(limits::SPEC_BYTES + 1), "longer than"),
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_saved_set_may_lack_newer_keys_but_not_hold_bad_values() {
    assert_eq!(
        recode::<Example>(&vec![("depth", "4")]).unwrap(),
        Example::default().depth(Some(4))
    );
    assert!(recode::<Example>(&vec![("depth", "40")]).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn saving_keeps_every_bit(delta in 0.0..1.0_f64, shares in prop::collection::vec(prop::num::f64::NORMAL, 0..4)) {
        let params = Example::default().delta(delta).shares(shares);
        prop_assert_eq!(recode::<Example>(&params).unwrap(), params);
    }

    #[test]
    fn a_spec_prints_as_it_parses(text in "[aé]:([abc]=[ab:=,() ]{0,6},){0,3}") {
        if let Ok(spec) = text.parse::<Spec>() {
            prop_assert_eq!(spec.to_string().parse::<Spec>(), Ok(spec));
        }
    }
}
