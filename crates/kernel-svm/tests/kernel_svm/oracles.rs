//! The files hold scikit-learn's solutions at a tolerance of 1e-10, and at 1e-3 where the key says
//! so. It keeps kernel values in single precision, hence the comparison to 1e-5.

use kernel_svm::{Machine, Points, Solver};
use serde_json::Value;

fn cases(text: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(text).unwrap()["cases"].as_array().unwrap().clone()
}

fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

fn rows(value: &Value) -> Vec<Vec<f64>> {
    serde_json::from_value(value.clone()).unwrap()
}

fn problem(case: &Value) -> (Points, Solver) {
    let x = rows(&case["x"]);
    let solver = Solver::default().gamma(case["gamma"].as_f64()).tolerance(1e-10);
    (Points::new(&x.concat(), x[0].len()).unwrap(), solver)
}

fn decisions(case: &Value, machine: &Machine) -> Vec<f64> {
    rows(&case["query"]).iter().map(|query| machine.decision(query)).collect()
}

fn assert_close(case: &Value, key: &str, ours: &[f64], within: f64) {
    let theirs = case[key].as_f64().map_or_else(|| numbers(&case[key]), |one| vec![one]);
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        let close = (ours - theirs).abs() <= within * theirs.abs().max(1.0);
        assert!(close, "{} {key}: {ours} for {theirs}", case["name"]);
    }
}

#[test]
fn one_class_machines_match() {
    for case in cases(include_str!("data/ocsvm.json")) {
        let (points, solver) = problem(&case);
        let (weights, nu) = (vec![1.0; points.len()], case["nu"].as_f64().unwrap());
        let fit = solver.one_class(&points, &weights, nu).unwrap();
        assert!(fit.converged);
        assert_close(&case, "alpha", &fit.coefficients, 1e-5);
        assert_close(&case, "rho", &[fit.machine.rho()], 1e-5);
        assert_close(&case, "decision", &decisions(&case, &fit.machine), 1e-5);

        let rough = solver.tolerance(1e-3).one_class(&points, &weights, nu).unwrap().machine;
        assert_close(&case, "rho_tol_1e_3", &[rough.rho()], 1e-3);
        assert_close(&case, "decision_tol_1e_3", &decisions(&case, &rough), 1e-3);
    }
}

#[test]
fn two_class_machines_match() {
    for case in cases(include_str!("data/svc.json")) {
        let (points, solver) = problem(&case);
        let positive: Vec<bool> = numbers(&case["y"]).iter().map(|&y| y == 1.0).collect();
        let costs = vec![case["C"].as_f64().unwrap(); points.len()];
        let fit = solver.svc(&points, &positive, &costs).unwrap();
        let ours = decisions(&case, &fit.machine);
        assert_close(&case, "signed_alpha", &fit.coefficients, 1e-5);
        assert_close(&case, "rho", &[fit.machine.rho()], 1e-5);
        assert_close(&case, "decision", &ours, 1e-5);

        // The folds are random on both sides, so the probabilities agree only roughly.
        let mut mean = vec![0.0; ours.len()];
        for seed in 0..10 {
            let (same, platt) = solver.svc_with_platt(&points, &positive, &costs, seed).unwrap();
            assert_eq!(same.machine, fit.machine);
            mean.iter_mut().zip(&ours).for_each(|(p, &f)| *p += platt.probability(f) / 10.0);
        }
        assert_close(&case, "platt_probability_of_1", &mean, 0.1);
    }
}
