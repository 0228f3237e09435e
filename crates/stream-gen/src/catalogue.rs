use crate::build::{Builder, Built, Recipe};
use crate::combinators::{Drift, Features, Imbalance, Incremental, Noise, Recurring};
use crate::concepts::{
    Agrawal, Asset, Hierarchy, Hyperplane, Led, Madelon, Mixed, RandomTree, Rbf, Sea, Sine,
    Stagger, Waveform,
};
use stream_core::params::{ParamInfo, Spec, same_name};
use stream_core::{Error, ParamError};

/// One generator or combinator, described for a person.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// The name that selects it.
    pub name: &'static str,
    /// What it makes, in one line.
    pub help: &'static str,
    /// Its parameters, with their defaults.
    pub params: Vec<ParamInfo>,
}

/// Every generator, then every combinator.
pub fn catalogue() -> Vec<Entry> {
    let entry = |kind: &Kind| Entry { name: kind.name, help: kind.help, params: (kind.params)() };
    KINDS.iter().map(entry).collect()
}

struct Kind {
    name: &'static str,
    help: &'static str,
    params: fn() -> Vec<ParamInfo>,
    build: fn(&Spec, &mut Builder) -> Result<Built, Error>,
}

const fn kind<R: Recipe>(name: &'static str, help: &'static str) -> Kind {
    Kind {
        name,
        help,
        params: || R::default().describe(),
        build: |spec, builder| spec.params::<R>()?.build(builder),
    }
}

const KINDS: &[Kind] = &[
    kind::<Sea>("sea", "Three numbers; the class is a threshold on the sum of two"),
    kind::<Hyperplane>("hyperplane", "The two sides of a hyperplane, which may turn"),
    kind::<Agrawal>("agrawal", "Loan applicants with nine mixed features, under ten rules"),
    kind::<Asset>("asset", "Asset negotiation: offers with five nominal features"),
    kind::<Led>("led", "Ten digits on a faulty seven-segment display"),
    kind::<Mixed>("mixed", "Two flags and a point near a sine wave"),
    kind::<Rbf>("rbf", "Clouds around random centres, which may move"),
    kind::<RandomTree>("random-tree", "Mixed features labelled by a random decision tree"),
    kind::<Sine>("sine", "Points above and below a sine curve"),
    kind::<Stagger>("stagger", "Size, colour and shape under three logical rules"),
    kind::<Waveform>("waveform", "Three classes of noisy blends of two triangular waves"),
    kind::<Madelon>("madelon", "Imbalanced Gaussian clusters in a succession of concepts"),
    kind::<Hierarchy>("hierarchy", "Gaussian classes in a tree, with relatives close together"),
    kind::<Drift>("drift", "Sudden or gradual change from one generator to another"),
    kind::<Incremental>("incremental", "Each class slides from one generator to another"),
    kind::<Recurring>("recurring", "Several generators in turn, once or over and over"),
    kind::<Imbalance>("imbalance", "Another generator with fixed or drifting class shares"),
    kind::<Noise>("noise", "Another generator with some labels wrong"),
    kind::<Features>("features", "Another generator whose features come and go"),
];

pub(crate) fn build(spec: &Spec, builder: &mut Builder) -> Result<Built, Error> {
    let names = KINDS.iter().map(|kind| kind.name);
    let kind = KINDS.iter().find(|kind| same_name(kind.name, spec.name()));
    (kind.ok_or_else(|| ParamError::unknown("generator", spec.name(), names))?.build)(spec, builder)
}
