//! An ensemble's members and their votes, as tables.

use crate::member::Member;
use stream_core::explanation::{Cell, Table};
use stream_core::{Explanation, Schema};

pub(crate) fn members(members: &[Member], schema: &Schema) -> Explanation {
    let columns = ["chunk", "minority", "machines", "support vectors", "weight"];
    let mut table = Table::new("Members, newest first", columns);
    for member in members.iter().rev() {
        table.push([
            Cell::Count(member.chunk.saturating_add(1)),
            schema.class_name(member.roles.minority).into(),
            member.machines.len().into(),
            member.support_vectors().into(),
            member.weight.into(),
        ]);
    }
    let summary = "Each member has learned one rebalanced chunk. A row goes to the class with the \
                   greater weight of votes.";
    Explanation::new(summary).with_table(table)
}

pub(crate) fn votes(
    members: &[Member],
    schema: &Schema,
    outputs: &[f64],
    class: usize,
) -> Explanation {
    let mut table = Table::new("Votes, newest first", ["chunk", "vote", "weight"]);
    let mut agreeing = 0;
    for (member, &output) in members.iter().zip(outputs).rev() {
        agreeing += usize::from(member.vote(output) == class);
        table.push([
            Cell::Count(member.chunk.saturating_add(1)),
            schema.class_name(member.vote(output)).into(),
            member.weight.into(),
        ]);
    }
    let (name, all) = (schema.class_name(class), members.len());
    Explanation::new(format!("`{name}` wins with {agreeing} of {all} votes.")).with_table(table)
}
