use super::Schema;
use crate::Error;
use serde::{Deserialize, Serialize};

/// The saved form of a [`Schema`]. Loading replays the additions, so it checks what they check.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedSchema {
    /// Each feature's name, with its values if it is nominal.
    features: Vec<(String, Option<Vec<String>>)>,
    classes: Vec<String>,
    /// Pairs of class and parent, oldest first.
    links: Vec<(usize, usize)>,
}

impl From<Schema> for SavedSchema {
    fn from(schema: Schema) -> Self {
        let features = schema.features.iter();
        Self {
            features: features
                .map(|f| (f.name.clone(), f.is_nominal().then(|| f.values().to_vec())))
                .collect(),
            classes: schema.classes().to_vec(),
            links: schema.taxonomy.links().to_vec(),
        }
    }
}

impl TryFrom<SavedSchema> for Schema {
    type Error = Error;

    fn try_from(saved: SavedSchema) -> Result<Self, Error> {
        let distinct = |id: usize, place: usize, name: &str| {
            crate::support::ensure_state(id == place, &format!("the schema names `{name}` twice"))
        };
        let mut schema = Schema::new();
        for (feature, (name, values)) in saved.features.iter().enumerate() {
            let id = match values {
                Some(_) => schema.add_nominal(name)?,
                None => schema.add_numeric(name)?,
            };
            distinct(id, feature, name)?;
            for (place, value) in values.iter().flatten().enumerate() {
                distinct(schema.add_value(feature, value)?, place, value)?;
            }
        }
        for (place, name) in saved.classes.iter().enumerate() {
            distinct(schema.add_class(name)?, place, name)?;
        }
        for (class, parent) in saved.links {
            schema.add_class_parent(class, parent)?;
        }
        Ok(schema)
    }
}
