//! What Azure offers: VM sizes and regions. ASO has no kind that could ask, so this is data.
//!
//! ```text
//!  sizes.txt    <── ConfigMap key `sizes`  <── key `sizes.<region>`
//!  regions.txt  <── ConfigMap key `regions`
//! ```
//!
//! Each is a table, and each cell overrides the one to its left. Whatever no table says is
//! unknown, which must never be a reason to refuse a spec.

mod record;
mod table;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use capaso_plan::{Key, Kind, Object, Problem, View};

pub use self::record::{Architecture, Region, Size};
use self::table::Table;

/// The name of the ConfigMap that extends the catalogue.
pub const CONFIG_MAP: &str = "capaso-catalogue";
/// Where it is, unless capaso runs elsewhere.
pub const NAMESPACE: &str = "capaso-system";

// A test reads both, so neither falls back to its default.
static SIZES: LazyLock<Table<Size>> =
    LazyLock::new(|| Table::parse(include_str!("sizes.txt").into()).unwrap_or_default());
static REGIONS: LazyLock<Table<Region>> =
    LazyLock::new(|| Table::parse(include_str!("regions.txt").into()).unwrap_or_default());

/// Where the ConfigMap is. It is parsed once for each change, and not for each machine.
#[derive(Clone, Debug)]
pub struct Source {
    key: Arc<Key>,
    last: Arc<Mutex<Option<Parsed>>>,
}

#[derive(Debug)]
struct Parsed {
    config_map: Weak<Object>,
    tables: Result<Arc<Tables>, Problem>,
}

impl Source {
    pub fn in_namespace(namespace: &str) -> Self {
        Self { key: Arc::new(Kind::CONFIG_MAP.key(namespace, CONFIG_MAP)), last: Arc::default() }
    }

    /// A broken ConfigMap is an error: going on without it could put a VM in the wrong place.
    pub fn read(&self, view: &dyn View) -> Result<Catalogue, Problem> {
        let catalogue = |tables| Catalogue { key: self.key.clone(), tables };
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(config_map) = view.get(&self.key) else {
            *last = None;
            return Ok(catalogue(Arc::default()));
        };
        let current = Arc::downgrade(&config_map);
        last.take_if(|parsed| !parsed.config_map.ptr_eq(&current));
        let parsed = last.get_or_insert_with(|| {
            let tables = Tables::of(&config_map)
                .map(Arc::new)
                .map_err(|why| Problem::failed("InvalidCatalogue", format!("{}: {why}", self.key)));
            Parsed { config_map: current, tables }
        });
        parsed.tables.clone().map(catalogue)
    }
}

impl Default for Source {
    fn default() -> Self {
        Self::in_namespace(NAMESPACE)
    }
}

#[derive(Clone, Debug)]
pub struct Catalogue {
    key: Arc<Key>,
    tables: Arc<Tables>,
}

/// The built-in tables alone.
impl Default for Catalogue {
    fn default() -> Self {
        Self { key: Source::default().key, tables: Arc::default() }
    }
}

impl Catalogue {
    pub fn region(&self, location: &str) -> Option<Region> {
        table::look_up([&*REGIONS, &self.tables.regions], &region_name(location))
    }

    pub fn size(&self, location: &str, name: &str) -> Option<Size> {
        let regional = self.tables.regional_sizes.get(&region_name(location));
        table::look_up([&*SIZES, &self.tables.sizes].into_iter().chain(regional), name.trim())
    }

    /// For an unknown size it goes by the name, where a `p` after the number of vCPUs means Arm.
    pub fn architecture(&self, location: &str, name: &str) -> Architecture {
        self.size(location, name).and_then(|size| size.architecture).unwrap_or_else(|| {
            let size = name.split('_').nth(1).unwrap_or_default();
            let features = size.trim_start_matches(|it: char| it.is_ascii_alphabetic());
            if features.contains(['p', 'P']) { Architecture::Arm64 } else { Architecture::X64 }
        })
    }

    /// What to do about a size or region that is unknown.
    pub fn remedy(&self) -> String {
        format!("add it to {}, which `capaso catalogue` writes", self.key)
    }
}

/// What is wrong with a catalogue's ConfigMap.
pub(crate) fn check(config_map: &Object) -> Result<(), Problem> {
    Tables::of(config_map).map(drop).map_err(|why| Problem::failed("InvalidCatalogue", why))
}

/// Azure takes `East US` for `eastus`.
pub fn region_name(location: &str) -> String {
    location.replace(' ', "").to_ascii_lowercase()
}

/// The tables of a ConfigMap.
#[derive(Debug, Default)]
struct Tables {
    regions: Table<Region>,
    sizes: Table<Size>,
    regional_sizes: BTreeMap<String, Table<Size>>,
}

impl Tables {
    fn of(config_map: &Object) -> Result<Self, String> {
        let data: BTreeMap<String, String> = config_map
            .spec()
            .map_err(|_| "data: each value must be text; start it with `|`".to_owned())?;
        let mut tables = Self::default();
        for (key, text) in data {
            let at_key = |why| format!("data.{key}: {why}");
            match (key.as_str(), key.strip_prefix("sizes.")) {
                ("regions", _) => tables.regions = Table::parse(text.into()).map_err(at_key)?,
                ("sizes", _) => tables.sizes = Table::parse(text.into()).map_err(at_key)?,
                (_, Some(region)) if !region.is_empty() && region == region_name(region) => {
                    let table = Table::parse(text.into()).map_err(at_key)?;
                    tables.regional_sizes.insert(region.to_owned(), table);
                }
                _ => {
                    let keys = "regions, sizes, and sizes.<region> in lower case";
                    return Err(at_key(format!("is not a known key; there are {keys}")));
                }
            }
        }
        Ok(tables)
    }
}

#[cfg(test)]
mod tests;
