//! `freshet list`.

use crate::output::{show, show_line};
use anyhow::Result;
use freshet::stream_core::ParamError;
use freshet::stream_core::explanation::Table;
use freshet::stream_core::params::{ParamInfo, same_name};
use serde::Serialize;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Describe each parameter and preset of this learner or generator
    name: Option<String>,
    /// Print one JSON object, with `learners` and `generators`
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    summary: String,
    parameters: Vec<ParamInfo>,
    presets: Vec<ParamInfo>,
}

#[derive(Serialize)]
struct Catalogue {
    learners: Vec<Entry>,
    generators: Vec<Entry>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut all = catalogue();
    if let Some(name) = &args.name {
        let wanted = |entry: &Entry| same_name(entry.name, name.trim_start_matches("gen:"));
        let entries = || all.learners.iter().chain(&all.generators);
        if !entries().any(wanted) {
            let names = entries().map(|entry| entry.name);
            return Err(ParamError::unknown("learner or generator", name, names).into());
        }
        all.learners.retain(wanted);
        all.generators.retain(wanted);
    }
    if args.json {
        show_line(serde_json::to_string(&all)?)?;
    } else if args.name.is_some() {
        all.learners.iter().chain(&all.generators).try_for_each(|entry| show(in_full(entry)))?;
    } else {
        show(in_brief("Learners: -l NAME or -l NAME:key=value,key=value", &all.learners))?;
        show(in_brief("Generators: gen:NAME or gen:NAME:key=value,key=value", &all.generators))?;
        show_line("`freshet list NAME` describes each parameter and preset.")?;
    }
    Ok(())
}

fn catalogue() -> Catalogue {
    let learners = freshet::learners().iter().map(|info| Entry {
        name: info.name(),
        summary: info.summary().to_owned(),
        parameters: info.parameters(),
        presets: info.presets(),
    });
    let generators = freshet::stream_gen::catalogue().into_iter().map(|info| Entry {
        name: info.name,
        summary: info.help.to_owned(),
        parameters: info.params,
        presets: Vec::new(),
    });
    Catalogue { learners: learners.collect(), generators: generators.collect() }
}

fn in_brief(heading: &str, entries: &[Entry]) -> String {
    const LINE: usize = 100;
    let indent = entries.iter().map(|entry| entry.name.len()).max().unwrap_or(0) + 4;
    let mut lines = vec![heading.to_owned(), String::new()];
    for entry in entries {
        lines.push(format!("{:indent$}{}", format!("  {}", entry.name), entry.summary));
        let presets: Vec<_> = entry.presets.iter().map(|preset| preset.key).collect();
        let presets = (!presets.is_empty()).then(|| format!("[preset={}]", presets.join("|")));
        let defaults = entry.parameters.iter().map(|info| format!("{}={}", info.key, info.value));
        for (place, word) in defaults.chain(presets).enumerate() {
            match lines.last_mut() {
                Some(line) if place > 0 && line.len() + word.len() < LINE => {
                    *line += &format!(" {word}");
                }
                _ => lines.push(format!("{:indent$}{word}", "")),
            }
        }
    }
    lines.join("\n") + "\n\n"
}

fn in_full(entry: &Entry) -> String {
    let mut text = format!("{}: {}\n", entry.name, entry.summary);
    if !entry.parameters.is_empty() {
        let mut table = Table::new("", ["parameter", "default", "meaning"]);
        for info in &entry.parameters {
            table.push([info.key.into(), info.value.as_str().into(), info.help.as_str().into()]);
            table.push(["".into(), "".into(), format!("Takes {}.", info.accepted).into()]);
        }
        text += &format!("\n{table}");
    }
    for preset in &entry.presets {
        text += &format!("\npreset={}: {}\n  {}\n", preset.key, preset.help, preset.value);
    }
    text
}
