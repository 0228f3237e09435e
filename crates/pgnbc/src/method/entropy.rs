//! Feature selection by entropy (Eq. 23).

use super::Chunk;

/// The `kept` features whose distinct values in the chunk have the least entropy, in ascending
/// order. The earlier feature wins a tie, and one that the chunk lacks comes last.
pub(super) fn select(chunk: &Chunk<'_>, kept: usize) -> Vec<usize> {
    let mut column = Vec::with_capacity(chunk.rows.len());
    let mut ranked = Vec::new();
    for feature in (0..chunk.scope.widths.len()).filter(|&k| chunk.scope.widths[k] > 0) {
        column.clear();
        let cells = chunk.rows.iter().map(|row| (row.values[feature], row.weight));
        column.extend(cells.filter(|(value, _)| !value.is_nan()));
        ranked.push((entropy(&mut column), feature));
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut selected: Vec<usize> = ranked.iter().take(kept).map(|&(_, feature)| feature).collect();
    selected.sort_unstable();
    selected
}

/// Of values with their weights.
fn entropy(column: &mut [(f64, f64)]) -> f64 {
    if column.is_empty() {
        return f64::INFINITY;
    }
    column.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let weight = |cells: &[(f64, f64)]| cells.iter().map(|cell| cell.1).sum::<f64>();
    let total = weight(column);
    let shares = column.chunk_by(|a, b| a.0 == b.0).map(|run| weight(run) / total);
    shares.filter(|&share| share > 0.0).map(|share| -share * share.ln()).sum()
}
