use capaso_plan::{SecretData, Store, Term};
use serde_json::{Value, json};

use super::*;

#[derive(Default)]
struct World(Store);

impl World {
    fn with(data: Value) -> Self {
        let metadata = json!({"namespace": NAMESPACE, "name": CONFIG_MAP});
        let manifest =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
        let mut store = Store::default();
        store.put(Object::from_manifest(&manifest).unwrap());
        Self(store)
    }
}

impl View for World {
    fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.0.get(key).cloned()
    }

    fn find<'a>(
        &'a self,
        kinds: &'a [Kind],
        term: Term,
    ) -> Box<dyn Iterator<Item = Arc<Object>> + 'a> {
        Box::new(self.0.find(kinds, term).cloned())
    }

    fn serves(&self, _kind: &Kind, _version: &str) -> bool {
        false
    }

    fn secret(&self, _key: &Key) -> Option<Arc<SecretData>> {
        None
    }
}

fn built_in() -> Catalogue {
    Source::default().read(&World::default()).unwrap()
}

#[test]
fn the_built_in_tables_are_read_whatever_the_case_of_a_name() {
    let catalogue = built_in();
    let size = catalogue.size("eastus", "standard_ds1_V2").unwrap();
    assert_eq!((size.vcpus, size.memory_mib), (Some(1), Some(3584)));
    assert_eq!(catalogue.size("", "Standard_B2s").unwrap().accelerated_networking, Some(false));
    assert_eq!(catalogue.size("eastus", "Standard_D2s"), None);
    let zones = ["1", "2", "3"].map(String::from).into();
    assert_eq!(catalogue.region("East US"), Some(Region { zones, fault_domains: Some(3) }));
    assert_eq!(catalogue.region("westus").unwrap().zones, [""; 0]);
    assert_eq!(catalogue.region("atlantis"), None);
}

#[test]
fn the_architecture_of_an_unknown_size_follows_from_its_name() {
    let catalogue = built_in();
    for (name, architecture) in [
        ("Standard_D2pds_v99", Architecture::Arm64),
        ("Standard_ND128isr_GB300_v6", Architecture::Arm64),
        ("Standard_NP10s_v99", Architecture::X64),
        ("Standard_D2_v99_Promo", Architecture::X64),
        ("", Architecture::X64),
    ] {
        assert_eq!(catalogue.architecture("eastus", name), architecture, "{name}");
    }
}

#[test]
fn a_config_map_adds_rows_and_overrides_cells() {
    let world = World::with(json!({
        "regions": "name zones\r\n  atlantis,eastus 2,1 # new\r\n",
        "sizes": "name vCPUs acceleratedNetworking\nStandard_B2s - yes\nStandard_Z9 9 -",
        "sizes.atlantis": "name zones vCPUs\nStandard_Z9 none 10",
    }));
    let catalogue = Source::default().read(&world).unwrap();
    let zones = vec!["1".to_owned(), "2".to_owned()];
    assert_eq!(catalogue.region("atlantis").unwrap().zones, zones);
    assert_eq!(catalogue.region("eastus"), Some(Region { zones, fault_domains: Some(3) }));
    let old = catalogue.size("eastus", "Standard_B2s").unwrap();
    assert_eq!((old.vcpus, old.accelerated_networking), (Some(2), Some(true)));
    let new = Size { vcpus: Some(9), ..Size::default() };
    assert_eq!(catalogue.size("eastus", "Standard_Z9"), Some(new.clone()));
    let regional = Size { vcpus: Some(10), zones: Some(Vec::new()), ..new };
    assert_eq!(catalogue.size("Atlantis", "Standard_Z9"), Some(regional));
}

#[test]
fn a_change_to_the_config_map_is_followed() {
    let source = Source::default();
    let vcpus = |world: &World| source.read(world).ok()?.size("", "Standard_B2s")?.vcpus;
    let with = |vcpus| World::with(json!({"sizes": format!("name vCPUs\nStandard_B2s {vcpus}")}));
    let seen = [with("4"), with("x"), with("6"), World::default()].map(|world| vcpus(&world));
    assert_eq!(seen, [Some(4), None, Some(6), Some(2)]);
}

#[test]
fn a_broken_config_map_is_refused_with_the_place_and_the_remedy() {
    for (data, wanted) in [
        (json!({"size": ""}), "data.size: is not a known key"),
        (json!({"sizes": {"a": 1}}), "data: each value must be text"),
        (json!({"sizes": "A 1"}), "data.sizes: line 1 of the table: the first row must name"),
        (json!({"sizes": "name cpus"}), "cpus is not a known column; there are vCPUs, "),
        (json!({"sizes": "name gpus gpus"}), "the column gpus stands twice"),
        (json!({"sizes.x": "name zones\n\nA 1, 2"}), "line 3 of the table: it has 3 cells for 2"),
        (json!({"sizes": "name memoryGiB\nA NaN"}), "memoryGiB must be a number above 0"),
        (json!({"regions": "name zones\na 1\nA 2"}), "A is in the table twice"),
        (json!({"regions": "name zones\na, 1"}), "a name is missing"),
    ] {
        let message = Source::default().read(&World::with(data)).unwrap_err().message;
        assert!(message.starts_with("ConfigMap capaso-system/capaso-catalogue: "), "{message}");
        assert!(message.contains(wanted), "{message}");
    }
}
