//! The solver against scikit-learn's solutions, and against the optimality conditions.

mod oracles;
mod properties;
