//! The generators that stand alone.

mod agrawal;
mod asset;
mod hierarchy;
mod hyperplane;
mod led;
mod madelon;
mod random_tree;
mod rbf;
mod sea;
mod sine;
mod stagger;
mod waveform;

pub(crate) use agrawal::Agrawal;
pub(crate) use asset::Asset;
pub(crate) use hierarchy::Hierarchy;
pub(crate) use hyperplane::Hyperplane;
pub(crate) use led::Led;
pub(crate) use madelon::Madelon;
pub(crate) use random_tree::RandomTree;
pub(crate) use rbf::Rbf;
pub(crate) use sea::Sea;
pub(crate) use sine::{Mixed, Sine};
pub(crate) use stagger::Stagger;
pub(crate) use waveform::Waveform;
