/// Declares a set of parameters: a builder with crate-private fields that implements
/// [`Params`](crate::Params).
///
/// The first paragraph of a field's documentation is its help on the command line. The set is
/// saved as pairs of key and value, so adding a parameter does not change any file format.
///
/// ```
/// use stream_core::Params;
///
/// stream_core::choice! {
///     /// How members vote.
///     pub enum Vote {
///         /// One vote each.
///         Hard = "hard",
///         /// By their probabilities.
///         Soft = "soft",
///     }
/// }
///
/// stream_core::params! {
///     /// Parameters of a committee.
///     pub struct CommitteeParams {
///         /// How many members vote.
///         members: usize = 10 => 1..=1000;
///         /// How they vote.
///         vote: Vote = Vote::Soft;
///     }
///     presets {
///         /// Three members and a show of hands.
///         small { members: 3, vote: Vote::Hard }
///     }
/// }
///
/// let from_text = CommitteeParams::from_settings(&[("members", "5"), ("preset", "small")])?;
/// assert_eq!(from_text, CommitteeParams::small().members(5));
///
/// let error = CommitteeParams::default().members(0).check().unwrap_err();
/// assert_eq!(error.to_string(), "`members` cannot be `0`; accepted: a whole number from 1 to 1000");
/// # Ok::<(), stream_core::ParamError>(())
/// ```
#[macro_export]
macro_rules! params {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $(
                $(#[doc = $help:literal])+
                $key:ident : $kind:ty = $default:expr $(=> $low:literal ..= $high:literal)?;
            )*
        }
        $(presets {
            $(
                $(#[doc = $preset_help:literal])+
                $preset:ident { $($preset_key:ident : $preset_value:expr),* $(,)? }
            )*
        })?
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        $vis struct $name {
            $(pub(crate) $key: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        #[allow(dead_code)]
        impl $name {
            $(
                $(#[doc = $help])+
                #[doc = ""]
                #[doc = concat!("Default: `", stringify!($default), "`."
                    $(, " From ", stringify!($low), " to ", stringify!($high), ".")?)]
                #[must_use]
                $vis fn $key(mut self, $key: $kind) -> Self {
                    self.$key = $key;
                    self
                }
            )*
            $($(
                $(#[doc = $preset_help])+
                $vis fn $preset() -> Self {
                    Self::default()$(.$preset_key($preset_value))*
                }
            )*)?
        }

        const _: () = {
            use $crate::params::{ParamError, ParamInfo, Params, __expansion as x};

            const FIELDS: &[x::Field] = &[$(x::Field {
                key: stringify!($key),
                help: &[$($help),+],
                range: &[$($low as f64, $high as f64)?],
            }),*];
            const PRESETS: &[x::Preset<$name>] = &[$($(x::Preset {
                name: stringify!($preset),
                help: &[$($preset_help),+],
                make: $name::$preset,
            }),*)?];

            impl Params for $name {
                fn describe(&self) -> Vec<ParamInfo> {
                    x::describe(FIELDS, &[$(&self.$key),*])
                }

                fn presets() -> Vec<ParamInfo> {
                    x::describe_presets(PRESETS)
                }

                fn preset(name: &str) -> Result<Self, ParamError> {
                    x::preset(PRESETS, name)
                }

                fn set(&mut self, key: &str, value: &str) -> Result<(), ParamError> {
                    x::set(FIELDS, &mut [$(&mut self.$key),*], !PRESETS.is_empty(), key, value)
                }

                fn check(&self) -> Result<(), ParamError> {
                    x::check(FIELDS, &[$(&self.$key),*])
                }
            }

            impl x::serde::Serialize for $name {
                fn serialize<S: x::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    x::serde::Serialize::serialize(&x::pairs(self.describe()), serializer)
                }
            }

            impl<'de> x::serde::Deserialize<'de> for $name {
                fn deserialize<D: x::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    let pairs: Vec<(String, String)> = x::serde::Deserialize::deserialize(deserializer)?;
                    Self::from_settings(&pairs).map_err(x::serde::de::Error::custom)
                }
            }
        };
    };
}

/// Declares an enum that a parameter can take, with the word for each variant. See
/// [`params!`](crate::params!) for an example.
#[macro_export]
macro_rules! choice {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        $vis enum $name {
            $($(#[$variant_meta])* $variant),+
        }

        impl ::std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                <Self as $crate::params::ParamValue>::parse(text)
                    .ok_or_else(|| format!("`{text}` is not one of {}", [$($word),+].join(", ")))
            }
        }

        impl $crate::params::ParamValue for $name {
            fn parse(text: &str) -> Option<Self> {
                let mut variants = [$(($word, Self::$variant)),+].into_iter();
                variants.find(|(word, _)| $crate::params::same_name(word, text)).map(|(_, variant)| variant)
            }

            fn show(&self) -> String {
                match self { $(Self::$variant => $word),+ }.to_owned()
            }

            fn accepted(_: &str) -> String {
                [$($word),+].join(", ")
            }
        }
    };
}

/// What `params!` expands to. It is public only so that other crates can use the macro.
#[doc(hidden)]
pub mod expansion {
    use crate::params::{ParamError, ParamInfo, ParamValue, Params, same_name};
    pub use serde;

    pub struct Field {
        pub key: &'static str,
        pub help: &'static [&'static str],
        pub range: &'static [f64],
    }

    pub struct Preset<P> {
        pub name: &'static str,
        pub help: &'static [&'static str],
        pub make: fn() -> P,
    }

    /// A [`ParamValue`] of any type.
    pub trait Slot {
        fn text(&self) -> String;
        fn accepts(&self, field: &Field) -> String;
        fn fits(&self, field: &Field) -> bool;
        fn assign(&mut self, field: &Field, text: &str) -> bool;
    }

    impl<T: ParamValue> Slot for T {
        fn text(&self) -> String {
            self.show()
        }

        fn accepts(&self, field: &Field) -> String {
            match field.range {
                [low, high] => T::accepted(&format!(" from {} to {}", low.show(), high.show())),
                _ => T::accepted(""),
            }
        }

        fn fits(&self, field: &Field) -> bool {
            match *field.range {
                [low, high] => self.within(low, high),
                _ => self.within(f64::MIN, f64::MAX),
            }
        }

        fn assign(&mut self, field: &Field, text: &str) -> bool {
            T::parse(text.trim())
                .filter(|value| value.fits(field))
                .map(|value| *self = value)
                .is_some()
        }
    }

    fn first_paragraph(lines: &[&str]) -> String {
        let lines = lines.iter().map(|line| line.trim()).take_while(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(" ")
    }

    pub fn describe(fields: &[Field], slots: &[&dyn Slot]) -> Vec<ParamInfo> {
        let info = |(field, slot): (&Field, &&dyn Slot)| ParamInfo {
            key: field.key,
            value: slot.text(),
            accepted: slot.accepts(field),
            help: first_paragraph(field.help),
        };
        fields.iter().zip(slots).map(info).collect()
    }

    pub fn describe_presets<P: Params>(presets: &[Preset<P>]) -> Vec<ParamInfo> {
        let defaults = P::default().describe();
        let info = |preset: &Preset<P>| {
            let changed =
                (preset.make)().describe().into_iter().filter(|info| !defaults.contains(info));
            ParamInfo {
                key: preset.name,
                value: changed
                    .map(|info| format!("{}={}", info.key, info.value))
                    .collect::<Vec<_>>()
                    .join(","),
                accepted: String::new(),
                help: first_paragraph(preset.help),
            }
        };
        presets.iter().map(info).collect()
    }

    pub fn preset<P>(presets: &[Preset<P>], name: &str) -> Result<P, ParamError> {
        match presets.iter().find(|preset| same_name(preset.name, name)) {
            Some(preset) => Ok((preset.make)()),
            None => {
                Err(ParamError::unknown("preset", name, presets.iter().map(|preset| preset.name)))
            }
        }
    }

    pub fn set(
        fields: &[Field],
        slots: &mut [&mut dyn Slot],
        has_presets: bool,
        key: &str,
        value: &str,
    ) -> Result<(), ParamError> {
        let Some((field, slot)) =
            fields.iter().zip(slots).find(|(field, _)| same_name(field.key, key))
        else {
            let keys = fields.iter().map(|field| field.key).chain(has_presets.then_some("preset"));
            return Err(ParamError::unknown("parameter", key, keys));
        };
        if slot.assign(field, value) {
            Ok(())
        } else {
            Err(ParamError::value(field.key, value, slot.accepts(field)))
        }
    }

    pub fn check(fields: &[Field], slots: &[&dyn Slot]) -> Result<(), ParamError> {
        match fields.iter().zip(slots).find(|(field, slot)| !slot.fits(field)) {
            Some((field, slot)) => {
                Err(ParamError::value(field.key, slot.text(), slot.accepts(field)))
            }
            None => Ok(()),
        }
    }

    pub fn pairs(described: Vec<ParamInfo>) -> Vec<(&'static str, String)> {
        described.into_iter().map(|info| (info.key, info.value)).collect()
    }
}
