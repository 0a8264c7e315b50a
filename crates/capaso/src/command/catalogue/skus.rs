//! Azure's resource SKUs, as `az vm list-skus` prints them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use capaso_translate::catalogue::region_name;
use serde::{Deserialize, Deserializer};

/// How a capability becomes a cell. `None` is one that Azure leaves out.
type Cell = (&'static str, fn(Option<&str>) -> Option<&str>);

/// Each column of the sizes' table. As for CAPZ, a feature that is left out is not supported.
pub const SIZE_COLUMNS: [(&str, Cell); 11] = [
    ("vCPUs", ("vCPUs", |it| it)),
    ("memoryGiB", ("MemoryGB", |it| it)),
    ("gpus", ("GPUs", |it| it.or(Some("0")))),
    ("architecture", ("CpuArchitectureType", |it| it)),
    ("acceleratedNetworking", ("AcceleratedNetworkingEnabled", |it| answer(is_true(it)))),
    ("ephemeralOSDisk", ("EphemeralOSDiskSupported", |it| answer(is_true(it)))),
    ("encryptionAtHost", ("EncryptionAtHostSupported", |it| answer(is_true(it)))),
    ("premiumDisks", ("PremiumIO", |it| answer(is_true(it)))),
    ("trustedLaunch", ("TrustedLaunchDisabled", |it| answer(!is_true(it)))),
    ("confidential", ("ConfidentialComputingType", |it| answer(it.is_some()))),
    ("diskControllers", ("DiskControllerTypes", |it| it)),
];

#[derive(Default)]
pub struct Offers {
    /// The cells of each size. One on which regions differ is left unsaid.
    pub sizes: BTreeMap<String, [String; SIZE_COLUMNS.len()]>,
    /// By region, then by size.
    pub regions: BTreeMap<String, BTreeMap<String, Offer>>,
    pub fault_domains: BTreeMap<String, String>,
}

/// Where in a region the subscription can have a size.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer {
    pub zones: BTreeSet<String>,
    pub ultra_disk_zones: BTreeSet<String>,
}

/// A region's zones are those in which any size can be had.
pub fn zones(region: &BTreeMap<String, Offer>) -> BTreeSet<String> {
    region.values().flat_map(|offer| &offer.zones).cloned().collect()
}

impl Offers {
    /// Takes the lists that follow each other in `text`, which is from `file`.
    pub fn add(&mut self, file: &str, text: &str) -> Result<()> {
        const REMEDY: &str = "give what `az vm list-skus --output json` prints, without --query";
        for list in serde_json::Deserializer::from_str(text).into_iter::<Vec<Sku>>() {
            let list = list.map_err(|error| {
                let message = error.to_string();
                let why = message.split(" at line ").next().unwrap_or_default();
                anyhow!("{file}:{}: {why}; {REMEDY}", error.line())
            })?;
            let mut sizes = list.iter().filter(|sku| sku.is_size());
            sizes.try_for_each(Sku::check).map_err(|why| anyhow!("{file}: {why}; {REMEDY}"))?;
            list.iter().for_each(|sku| self.add_sku(sku));
        }
        Ok(())
    }

    fn add_sku(&mut self, sku: &Sku) {
        if sku.resource_type.eq_ignore_ascii_case("availabilitySets") && sku.name == "Aligned" {
            let count = capability(&sku.capabilities, "MaximumPlatformFaultDomainCount");
            let regions = sku.location_info.iter().map(|it| region_name(&it.location));
            self.fault_domains
                .extend(regions.filter_map(|region| Some((region, count?.to_owned()))));
        }
        if !sku.is_size() {
            return;
        }
        let cells = SIZE_COLUMNS.map(|(_, (name, cell))| {
            cell(capability(&sku.capabilities, name)).unwrap_or("-").replace(' ', "")
        });
        let known = self.sizes.entry(sku.name.clone()).or_insert_with(|| cells.clone());
        known
            .iter_mut()
            .zip(cells)
            .filter(|(old, new)| *old != new)
            .for_each(|(old, _)| *old = "-".into());

        for info in &sku.location_info {
            let region = region_name(&info.location);
            let is_open =
                |zone: &&String| !sku.restrictions.iter().any(|it| it.closes(&region, zone));
            let ultra = info.zone_details.iter();
            let ultra =
                ultra.filter(|it| is_true(capability(&it.capabilities, "UltraSSDAvailable")));
            let ultra = ultra.flat_map(|it| it.name.iter().chain(&it.name_from_azure));
            let offer = self
                .regions
                .entry(region.clone())
                .or_default()
                .entry(sku.name.clone())
                .or_default();
            offer.zones.extend(info.zones.iter().filter(is_open).cloned());
            offer.ultra_disk_zones.extend(ultra.filter(is_open).cloned());
        }
    }
}

impl Sku {
    fn is_size(&self) -> bool {
        self.resource_type.eq_ignore_ascii_case("virtualMachines")
    }

    /// Refuses a size that Azure cannot have listed like that.
    fn check(&self) -> Result<(), String> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it);
        let regions = self.location_info.iter().map(|it| region_name(&it.location));
        let mut names = regions.chain([self.name.clone()]);
        if let Some(odd) = names.find(|it| it.is_empty() || !it.chars().all(is_plain)) {
            return Err(format!("{odd:?} is not the name of a size or region"));
        }
        match ["vCPUs", "MemoryGB"].iter().find(|it| capability(&self.capabilities, it).is_none()) {
            Some(absent) => Err(format!("{} lacks the capability {absent}", self.name)),
            None => Ok(()),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a resource SKU")]
struct Sku {
    resource_type: String,
    name: String,
    #[serde(default, deserialize_with = "list")]
    capabilities: Vec<Capability>,
    #[serde(default, deserialize_with = "list")]
    location_info: Vec<LocationInfo>,
    #[serde(default, deserialize_with = "list")]
    restrictions: Vec<Restriction>,
}

#[derive(Deserialize)]
struct Capability {
    name: String,
    value: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LocationInfo {
    location: String,
    #[serde(default, deserialize_with = "list")]
    zones: Vec<String>,
    #[serde(default, deserialize_with = "list")]
    zone_details: Vec<ZoneDetails>,
}

#[derive(Deserialize)]
struct ZoneDetails {
    #[serde(default, deserialize_with = "list")]
    name: Vec<String>,
    /// Azure spells the field against its own specification, and az passes that on.
    #[serde(default, deserialize_with = "list", rename = "Name")]
    name_from_azure: Vec<String>,
    #[serde(default, deserialize_with = "list")]
    capabilities: Vec<Capability>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Restriction {
    r#type: String,
    restriction_info: Option<RestrictionInfo>,
}

#[derive(Deserialize)]
struct RestrictionInfo {
    #[serde(default, deserialize_with = "list")]
    locations: Vec<String>,
    #[serde(default, deserialize_with = "list")]
    zones: Vec<String>,
}

impl Restriction {
    fn closes(&self, region: &str, zone: &String) -> bool {
        let (locations, zones) = self
            .restriction_info
            .as_ref()
            .map_or((&[][..], &[][..]), |it| (&it.locations, &it.zones));
        (locations.is_empty() || locations.iter().any(|it| region_name(it) == region))
            && (self.r#type.eq_ignore_ascii_case("Location") || zones.contains(zone))
    }
}

/// az prints an empty list as null.
fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(json: D) -> Result<Vec<T>, D::Error> {
    Option::deserialize(json).map(Option::unwrap_or_default)
}

fn capability<'a>(capabilities: &'a [Capability], name: &str) -> Option<&'a str> {
    let found = capabilities.iter().find(|it| it.name.eq_ignore_ascii_case(name))?;
    found.value.as_deref().filter(|value| !value.is_empty())
}

fn is_true(value: Option<&str>) -> bool {
    value.is_some_and(|it| it.eq_ignore_ascii_case("true"))
}

fn answer(yes: bool) -> Option<&'static str> {
    Some(if yes { "yes" } else { "no" })
}
