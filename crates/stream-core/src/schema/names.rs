use std::collections::HashMap;

/// Distinct names with dense ids, in order of first appearance.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Names {
    list: Vec<String>,
    ids: HashMap<String, usize>,
}

impl Names {
    pub(super) fn list(&self) -> &[String] {
        &self.list
    }

    pub(super) fn id(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }

    /// Appends a name that is not yet present.
    pub(super) fn push(&mut self, name: &str) -> usize {
        let id = self.list.len();
        self.list.push(name.to_owned());
        self.ids.insert(name.to_owned(), id);
        id
    }
}
