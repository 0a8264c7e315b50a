//! `capaso catalogue`: the catalogue's ConfigMap, from what Azure offers to a subscription.

mod skus;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use capaso_translate::catalogue::{self, Catalogue, region_name};
use serde_json::json;

use self::skus::{Offer, Offers, SIZE_COLUMNS};
use crate::output;
use crate::{input, offline};

const CONFIG_MAP_BYTES: usize = 1 << 20;
/// Client-side apply copies an object into an annotation, for which this is the limit.
const ANNOTATION_BYTES: usize = 256 << 10;
const NAMES_IN_A_ROW: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  az vm list-skus --location westeurope --all | capaso catalogue -f - | kubectl apply --server-side -f -
  capaso catalogue -f westeurope.json -f eastus.json --size Standard_D,Standard_NC")]
pub struct Args {
    /// The JSON that `az vm list-skus` prints, or - for standard input. Repeat it for more regions.
    #[arg(short, long, required = true, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// The namespace that capaso runs in.
    #[arg(short, long, default_value = catalogue::NAMESPACE)]
    namespace: String,
    /// Keep only these regions. Repeat it, or separate them with commas.
    #[arg(short, long, value_delimiter = ',', value_name = "REGION")]
    location: Vec<String>,
    /// Keep only the sizes whose names start like this. A region's zones still follow from all.
    #[arg(short, long, value_delimiter = ',', value_name = "PREFIX")]
    size: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut offers = Offers::default();
    for path in &args.filename {
        let name =
            if path.as_os_str() == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
        let text = input::text(path).with_context(|| format!("cannot read {name}"))?;
        offers.add(&name, &text)?;
    }
    ensure!(
        !offers.regions.is_empty(),
        "the input lists no VM size; check the --location that az was given"
    );
    let wanted: BTreeSet<String> = args.location.iter().map(|it| region_name(it)).collect();
    if let Some(absent) = wanted.iter().find(|it| !offers.regions.contains_key(*it)) {
        bail!(
            "--location: the input has nothing of {absent}; add `az vm list-skus --location {absent} --all`"
        );
    }
    offers.regions.retain(|name, _| wanted.is_empty() || wanted.contains(name));

    let data = tables(&offers, &args.size)?;
    let bytes: usize = data.iter().map(|(key, table)| key.len() + table.len()).sum();
    ensure!(
        bytes <= CONFIG_MAP_BYTES,
        "the catalogue takes {} KiB, and a ConfigMap holds {}; keep less with --location or --size",
        bytes.div_ceil(1024),
        CONFIG_MAP_BYTES >> 10
    );
    let metadata = json!({"name": catalogue::CONFIG_MAP, "namespace": args.namespace});
    let object =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
    if let Some(finding) = offline::check(&object).first() {
        bail!("the input has a value that the catalogue cannot hold: {finding}");
    }
    warn_of_lost_zones(&offers);
    if object.to_string().len() > ANNOTATION_BYTES {
        output::complain("note: at this size, kubectl apply needs --server-side");
    }

    let mut yaml = String::from("apiVersion: v1\nkind: ConfigMap\nmetadata:\n");
    writeln!(
        yaml,
        "  name: {}\n  namespace: {}\ndata:",
        catalogue::CONFIG_MAP,
        metadata["namespace"]
    )?;
    for (key, table) in &data {
        writeln!(yaml, "  {key}: |")?;
        table.lines().try_for_each(|row| writeln!(yaml, "    {row}"))?;
    }
    output::print(&yaml)?;
    Ok(ExitCode::SUCCESS)
}

fn tables(offers: &Offers, prefixes: &[String]) -> Result<BTreeMap<String, String>> {
    let prefixes: Vec<_> = prefixes.iter().map(|it| it.to_lowercase()).collect();
    let is_wanted = |name: &str| {
        prefixes.is_empty() || prefixes.iter().any(|it| name.to_lowercase().starts_with(it))
    };
    let (mut data, mut kept) = (BTreeMap::new(), BTreeSet::new());
    let mut regions = String::from("name zones faultDomains\n");
    for (name, region) in &offers.regions {
        let fault_domains = offers.fault_domains.get(name).map_or("-", String::as_str);
        writeln!(regions, "{name} {} {fault_domains}", list(&skus::zones(region)))?;

        // Most sizes of a region have the same zones, and so share a row.
        let mut alike: BTreeMap<&Offer, Vec<&str>> = BTreeMap::new();
        for (size, offer) in region.iter().filter(|(size, _)| is_wanted(size)) {
            alike.entry(offer).or_default().push(size);
            kept.insert(size);
        }
        let mut table = String::from("name zones ultraDiskZones\n");
        for (offer, sizes) in alike {
            let ultra =
                if offer.zones.is_empty() { "-".to_owned() } else { list(&offer.ultra_disk_zones) };
            for sizes in sizes.chunks(NAMES_IN_A_ROW) {
                writeln!(table, "{} {} {ultra}", sizes.join(","), list(&offer.zones))?;
            }
        }
        data.insert(format!("sizes.{name}"), table);
    }
    ensure!(!kept.is_empty(), "--size: no size starts like that; names are like Standard_D2s_v5");

    let mut sizes = format!("name {}\n", SIZE_COLUMNS.map(|(column, _)| column).join(" "));
    for (name, cells) in offers.sizes.iter().filter(|(name, _)| kept.contains(name)) {
        writeln!(sizes, "{name} {}", cells.join(" "))?;
    }
    data.extend([("regions".to_owned(), regions), ("sizes".to_owned(), sizes)]);
    Ok(data)
}

/// A listing of a few sizes looks just like a subscription that is kept out of a zone.
fn warn_of_lost_zones(offers: &Offers) {
    for (name, region) in &offers.regions {
        let (zones, known) =
            (skus::zones(region), Catalogue::default().region(name).unwrap_or_default());
        let lost: BTreeSet<_> = known.zones.into_iter().filter(|it| !zones.contains(it)).collect();
        if !lost.is_empty() {
            output::complain(format!(
                "warning: no listed size is offered in zone {} of {name}, so new clusters will not use that; \
                 if az was given --size, list all sizes",
                list(&lost)
            ));
        }
    }
}

fn list(zones: &BTreeSet<String>) -> String {
    if zones.is_empty() {
        "none".to_owned()
    } else {
        Vec::from_iter(zones.iter().cloned()).join(",")
    }
}
