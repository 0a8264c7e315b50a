//! `cargo xtask soak`: the searches of which the tests run only a sample.

mod fuzz;
mod histories;

use std::time::Duration;

use anyhow::Result;

use crate::test;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Seeded histories in the simulation
    Histories,
    /// The real binary on the bed, killed after every write, and more histories against the model
    Bed,
    /// Specs drawn from the CRDs' schemas
    Specs,
    /// cargo-fuzz on each parser. It needs `cargo install cargo-fuzz` and a C++ compiler
    Fuzz,
}

#[derive(clap::Args)]
pub struct Options {
    /// What to run
    #[arg(default_values = ["histories", "specs", "bed"])]
    parts: Vec<Part>,
    /// How long the histories run, and the fuzz targets together. The other parts end by themselves
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    minutes: u32,
    /// The seed of the first history
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// Only shrink this seed's history, and print every write of it
    #[arg(long, conflicts_with_all = ["parts", "minutes", "from"])]
    seed: Option<u64>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(seed) = options.seed {
        return histories::explain(seed);
    }
    let time = Duration::from_mins(options.minutes.into());
    options.parts.iter().try_for_each(|part| match part {
        Part::Histories => histories::run(options.from, options.minutes),
        Part::Bed => test::run_with(
            &["faults::crashes", "faults::model", "--nocapture"],
            &[("CAPASO_CRASH", "all"), ("CAPASO_HISTORIES", "4"), ("CAPASO_TIMEOUT", "900")],
        ),
        Part::Specs => {
            test::run_with(&["generated::", "--nocapture"], &[("PROPTEST_CASES", "5000")])
        }
        Part::Fuzz => fuzz::run(time),
    })
}
