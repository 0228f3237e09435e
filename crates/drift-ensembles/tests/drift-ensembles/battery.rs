//! The conformance battery, with small settings so that a short stream reaches every part.

use drift_ensembles::*;
use stream_checks::Battery;
use stream_core::{Learner, Params, params::Spec};

fn battery<L: Learner>(settings: &str) -> Battery<L> {
    let spec: Spec = format!("{}:{settings}", L::NAME).parse().unwrap();
    let params: L::Params = spec.params().unwrap();
    params.check().unwrap();
    Battery::new(params).rows(600)
}

#[test]
fn bagging_conforms() {
    battery::<OnlineBagging>("members=3,grace=20,delta=0.1").run();
    battery::<AdwinBagging>("members=3,drift=0.5,preset=reference").run();
    battery::<LeveragingBagging>("members=3,drift=0.5").run();
    battery::<AdaptiveSizeBagging>("members=3,grace=20,delta=0.1").run();
}

#[test]
fn forests_conform() {
    battery::<AdaptiveRandomForest>("members=3,warning=0.9,drift=0.1").run();
    battery::<StreamingRandomPatches>("members=3,warning=0.9,drift=0.1").run();
}
