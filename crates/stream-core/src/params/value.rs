/// A type that a parameter can have. [`choice!`](crate::choice!) implements it for an enum.
pub trait ParamValue: Sized {
    /// Reads a value, or gives `None` if the text is not one.
    fn parse(text: &str) -> Option<Self>;

    /// Writes the value so that [`parse`](Self::parse) gives it back exactly.
    fn show(&self) -> String;

    /// Says what can be written. `range` is empty or reads like ` from 1 to 10`.
    fn accepted(range: &str) -> String;

    /// Whether every number in the value lies from `low` to `high`.
    fn within(&self, _low: f64, _high: f64) -> bool {
        true
    }
}

macro_rules! whole_number {
    ($($kind:ty),*) => {$(
        impl ParamValue for $kind {
            fn parse(text: &str) -> Option<Self> {
                text.parse().ok().or_else(|| {
                    let number: f64 = text.parse().ok()?;
                    // Beyond 2^53 a float no longer names one whole number.
                    let exact = number.fract() == 0.0 && (0.0..9e15).contains(&number);
                    exact.then(|| Self::try_from(number as u64).ok())?
                })
            }

            fn show(&self) -> String {
                self.to_string()
            }

            fn accepted(range: &str) -> String {
                format!("a whole number{range}")
            }

            fn within(&self, low: f64, high: f64) -> bool {
                (*self as f64).within(low, high)
            }
        }
    )*};
}
whole_number!(u32, u64, usize);

impl ParamValue for f64 {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &f64| number.is_finite())
    }

    fn show(&self) -> String {
        let text = format!("{self:?}");
        text.strip_suffix(".0").unwrap_or(&text).to_owned()
    }

    fn accepted(range: &str) -> String {
        format!("a number{range}")
    }

    fn within(&self, low: f64, high: f64) -> bool {
        self.is_finite() && (low..=high).contains(self)
    }
}

impl ParamValue for bool {
    fn parse(text: &str) -> Option<Self> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    fn show(&self) -> String {
        self.to_string()
    }

    fn accepted(_: &str) -> String {
        "true, false".to_owned()
    }
}

impl ParamValue for String {
    fn parse(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }

    fn show(&self) -> String {
        self.clone()
    }

    fn accepted(_: &str) -> String {
        "text".to_owned()
    }
}

impl<T: ParamValue> ParamValue for Option<T> {
    fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("none") { Some(None) } else { T::parse(text).map(Some) }
    }

    fn show(&self) -> String {
        self.as_ref().map_or_else(|| "none".to_owned(), T::show)
    }

    fn accepted(range: &str) -> String {
        format!("{}, or none", T::accepted(range))
    }

    fn within(&self, low: f64, high: f64) -> bool {
        self.iter().all(|value| value.within(low, high))
    }
}

impl<T: ParamValue> ParamValue for Vec<T> {
    fn parse(text: &str) -> Option<Self> {
        if text.is_empty() || text.eq_ignore_ascii_case("none") {
            return Some(Vec::new());
        }
        text.split('/').map(|item| T::parse(item.trim())).collect()
    }

    fn show(&self) -> String {
        if self.is_empty() {
            "none".to_owned()
        } else {
            self.iter().map(T::show).collect::<Vec<_>>().join("/")
        }
    }

    fn accepted(range: &str) -> String {
        format!("a list separated by `/`, each {}", T::accepted(range))
    }

    fn within(&self, low: f64, high: f64) -> bool {
        self.iter().all(|value| value.within(low, high))
    }
}
