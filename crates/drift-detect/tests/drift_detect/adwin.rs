use crate::{Random, damaged, load, save};
use drift_detect::Adwin;

/// The definition, on raw inputs: one insertion at a time, and the bound as it is written.
#[derive(Default)]
struct Definition {
    inputs: Vec<f64>,
    sizes: Vec<usize>,
    time: usize,
}

fn mean(inputs: &[f64]) -> f64 {
    inputs.iter().sum::<f64>() / inputs.len() as f64
}

impl Definition {
    fn variance(&self) -> f64 {
        let centre = mean(&self.inputs);
        self.inputs.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / self.inputs.len() as f64
    }

    fn has_cut(&self, delta: f64) -> bool {
        let (width, variance) = (self.inputs.len(), self.variance());
        let log = (2.0 * (width as f64).ln() / delta).ln();
        let mut older = 0;
        self.sizes.iter().any(|size| {
            older += size;
            let m = 1.0 / (older as f64 - 4.0) + 1.0 / ((width - older) as f64 - 4.0);
            (older >= 7 && width - older >= 7)
                && (mean(&self.inputs[..older]) - mean(&self.inputs[older..])).abs()
                    > (2.0 * m * variance * log).sqrt() + 2.0 / 3.0 * m * log
        })
    }

    /// After a cut, whether it was an alarm.
    fn update(&mut self, input: f64, delta: f64) -> Option<bool> {
        self.inputs.push(input);
        self.sizes.push(1);
        let mut size = 1;
        while self.sizes.iter().filter(|&&other| other == size).count() > 5 {
            let oldest = self.sizes.iter().position(|&other| other == size).unwrap();
            size *= 2;
            self.sizes.splice(oldest..oldest + 2, [size]);
        }
        self.time += 1;
        if !self.time.is_multiple_of(32) || !self.has_cut(delta) {
            return None;
        }
        let before = mean(&self.inputs[..self.inputs.len() - 1]);
        while self.has_cut(delta) {
            self.inputs.drain(..self.sizes.remove(0));
        }
        Some(mean(&self.inputs) > before)
    }
}

#[test]
fn decides_as_the_definition_does() {
    let (mut alarms, mut falls) = (0, 0);
    for seed in 0..48 {
        let mut random = Random(seed);
        let delta = [0.002, 1e-5, 0.3][seed as usize % 3];
        let (mut adwin, mut definition) = (Adwin::new(delta).unwrap(), Definition::default());
        let mut level = 0.0;
        for time in 0..5000 {
            if random.bit(0.002) {
                level = random.uniform();
            }
            let input = match seed % 4 {
                0 => level * random.uniform(),
                1 => 1e6 + 20.0 * (level + random.uniform()),
                _ => f64::from(random.bit(level)),
            };
            let cut = adwin.update(input).unwrap().map(|cut| cut.is_alarm());
            assert_eq!(cut, definition.update(input, delta), "seed {seed}, input {time}");
            assert_eq!(adwin.width(), definition.inputs.len() as u64);
            alarms += usize::from(cut == Some(true));
            falls += usize::from(cut == Some(false));
            if time % 101 == 0 {
                assert!((adwin.estimate() - mean(&definition.inputs)).abs() < 1e-6);
                assert!((adwin.variance() - definition.variance()).abs() < 1e-6);
            }
        }
    }
    assert!(alarms > 100 && falls > 100, "{alarms} alarms, {falls} falls");
}

fn delay(seed: u64, from: f64, to: f64) -> Option<(usize, bool)> {
    let (mut random, mut adwin) = (Random(seed), Adwin::default());
    for _ in 0..5000 {
        adwin.update_bit(random.bit(from));
    }
    (1..=5000).find_map(|delay| Some((delay, adwin.update_bit(random.bit(to))?.is_alarm())))
}

#[test]
fn finds_a_change_about_when_the_bound_says() {
    // Solving the bound for n₁ at a rate of 0.2 and W = 5,000 gives 32, 103 and 370 inputs.
    for (to, expected) in [(0.8, 32.0), (0.4, 103.0), (0.3, 370.0)] {
        let delays = (0..100).map(|seed| delay(seed, 0.2, to).unwrap().0 as f64);
        let average = delays.sum::<f64>() / 100.0;
        assert!(average < 1.5 * expected + 32.0, "{average} inputs for a rise to {to}");
    }
}

#[test]
fn a_fall_is_a_cut_but_no_alarm() {
    let alarms = |from, to| (0..100).filter(|&seed| delay(seed, from, to).unwrap().1).count();
    assert!(alarms(0.2, 0.6) >= 90);
    assert!(alarms(0.6, 0.2) <= 10);
}

#[test]
fn false_cuts_are_rarer_than_delta() {
    for rate in [0.01, 0.2, 0.5] {
        let (mut random, mut adwin) = (Random(7), Adwin::default());
        let cuts = (0..1_000_000).filter(|_| adwin.update_bit(random.bit(rate)).is_some()).count();
        assert!(cuts as f64 <= 0.002 * 1e6 / 32.0, "{cuts} cuts at a rate of {rate}");
        assert!((adwin.estimate() - rate).abs() < 0.01);
    }
}

#[test]
fn resumes_and_resets_exactly() {
    let mut random = Random(3);
    let mut input = |time: usize| random.uniform() * (1 + time / 500 % 2) as f64;
    let (mut adwin, mut resumed) = (Adwin::default(), Adwin::default());
    for time in 0..3000 {
        let input = input(time);
        assert_eq!(adwin.update(input).unwrap(), resumed.update(input).unwrap());
        resumed = load(&save(&resumed)).unwrap();
    }
    assert_eq!(save(&adwin), save(&resumed));

    adwin.reset();
    assert_eq!((adwin.width(), adwin.estimate(), adwin.variance()), (0, 0.0, 0.0));
    let mut new = Adwin::default();
    for input in (0..3000).map(input) {
        assert_eq!(adwin.update(input).unwrap(), new.update(input).unwrap());
    }
    assert_eq!(save(&adwin), save(&new));
}

#[test]
fn refuses_bad_numbers_and_outlives_huge_ones() {
    for delta in [0.0, -1.0, 1.5, f64::NAN] {
        assert!(Adwin::new(delta).unwrap_err().to_string().contains("`delta`"));
    }
    let mut adwin = Adwin::default();
    assert!([f64::NAN, f64::INFINITY, -2e100].iter().all(|&input| adwin.update(input).is_err()));
    assert_eq!(adwin.width(), 0);
    for time in 0..3000 {
        adwin.update(if time < 512 { 1e100 } else { f64::from(time % 2) }).unwrap();
    }
    assert!((adwin.estimate() - 0.5).abs() < 0.01 && (adwin.variance() - 0.25).abs() < 0.01);
}

#[test]
fn a_full_window_forgets_without_a_cut() {
    let levels: Vec<Vec<(f64, f64)>> = (0..32).map(|i| vec![(2f64.powi(i), 0.0); 5]).collect();
    let width = 5 * ((1u64 << 32) - 1);
    let state = (0.002, Vec::<f64>::new(), (width as f64, 0.0), levels);
    let mut adwin: Adwin = load(&save(&state)).unwrap();
    assert_eq!(adwin.width(), width);
    assert!((0..32).all(|_| adwin.update_bit(true).is_none()));
    assert_eq!((adwin.width(), adwin.estimate()), (width + 32 - (1 << 32), 1.0));
}

#[test]
fn a_damaged_state_is_refused_or_usable() {
    let (mut random, mut adwin) = (Random(5), Adwin::default());
    for _ in 0..300 {
        adwin.update_bit(random.bit(0.3));
    }
    for mut adwin in damaged(&save(&adwin)).filter_map(|bytes| load::<Adwin>(&bytes)) {
        for _ in 0..100 {
            adwin.update_bit(random.bit(0.9));
        }
        assert!(adwin.estimate().is_finite() && adwin.variance().is_finite());
    }
}
