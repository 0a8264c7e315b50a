//! `capaso catalogue`, and its ConfigMap among the files of `render`.

use capaso::input;
use serde_json::{Value, json};

use crate::command::{Shell, text};

fn capabilities(pairs: &[(&str, &str)]) -> Value {
    pairs.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
}

/// A size as az prints it, with ultra disks in zones 1 and 3.
fn size(name: &str, location: &str, more: &[(&str, &str)], restrictions: Value) -> Value {
    let ultra = json!({"Name": ["3", "1"], "name": null, "capabilities": capabilities(&[("UltraSSDAvailable", "True")])});
    json!({
        "resourceType": "virtualMachines",
        "name": name,
        "capabilities": capabilities(&[&[("vCPUs", "2"), ("MemoryGB", "3.5")], more].concat()),
        "locations": [location],
        "locationInfo": [{"location": location, "zones": ["3", "1", "2"], "zoneDetails": [ultra]}],
        "restrictions": restrictions,
    })
}

fn restriction(r#type: &str, zones: Value) -> Value {
    json!([{"type": r#type, "restrictionInfo": {"locations": ["WestEurope"], "zones": zones}}])
}

fn listing() -> String {
    let features = [
        ("GPUs", "1"),
        ("CpuArchitectureType", "Arm64"),
        ("AcceleratedNetworkingEnabled", "True"),
        ("TrustedLaunchDisabled", "True"),
        ("ConfidentialComputingType", "SNP"),
        ("DiskControllerTypes", "SCSI, NVMe"),
    ];
    let west = json!([
        {"resourceType": "disks", "name": "Premium_LRS", "capabilities": null},
        {
            "resourceType": "availabilitySets",
            "name": "Aligned",
            "capabilities": capabilities(&[("MaximumPlatformFaultDomainCount", "3")]),
            "locationInfo": [{"location": "WestEurope", "zones": []}],
        },
        size("Standard_X1", "WestEurope", &features, restriction("Zone", json!(["1"]))),
        size("Standard_X2", "WestEurope", &[], restriction("Location", Value::Null)),
    ]);
    let other = json!([size("Standard_X2", "atlantis", &[("PremiumIO", "True")], json!([]))]);
    format!("{west:#}\n{other:#}\n")
}

#[test]
fn listings_become_tables_with_their_restrictions_applied() {
    let run = Shell::with(&[]).pipe(&listing(), "catalogue -f - -n ops", &[]);
    assert!(
        run.stderr.starts_with("warning: no listed size is offered in zone 1 of westeurope"),
        "{run:?}"
    );
    let object = input::read_from("output", run.stdout.as_bytes()).unwrap().remove(0).object;
    assert_eq!(object["metadata"], json!({"name": "capaso-catalogue", "namespace": "ops"}));
    let rows =
        |key: &str| object["data"][key].as_str().unwrap().lines().skip(1).collect::<Vec<_>>();
    assert_eq!(rows("regions"), ["atlantis 1,2,3 -", "westeurope 2,3 3"]);
    assert_eq!(
        rows("sizes"),
        [
            "Standard_X1 2 3.5 1 Arm64 yes no no no no yes SCSI,NVMe",
            "Standard_X2 2 3.5 0 - no no no - yes no -"
        ]
    );
    assert_eq!(rows("sizes.westeurope"), ["Standard_X2 none -", "Standard_X1 2,3 3"]);
    assert_eq!(rows("sizes.atlantis"), ["Standard_X2 1,2,3 1,3"]);
}

#[test]
fn render_follows_a_catalogue_among_its_files_and_refuses_a_broken_one() {
    let catalogue = Shell::with(&[]).pipe(&listing(), "catalogue -f - -n ops", &[]).stdout;
    let shell = Shell::with(&[("a.yaml", &text("network-minimal"))]);
    let zones = |list: String| {
        let items = serde_json::from_str::<Value>(&list).unwrap()["items"].take();
        let mut zones = items.as_array().unwrap().iter().map(|it| &it["spec"]["zones"]);
        zones.find(|it| it.is_array()).cloned()
    };
    assert_eq!(
        zones(shell.run("render -f a.yaml -o json").succeeds()),
        Some(json!(["1", "2", "3"]))
    );
    let with = shell.pipe(&catalogue, "render -f a.yaml -f - -o json", &[]).succeeds();
    assert_eq!(zones(with), Some(json!(["2", "3"])));
    for command in ["render", "validate"] {
        let broken = catalogue.replace("atlantis 1,2,3 -", "atlantis 1,2,3");
        shell
            .pipe(&broken, &format!("{command} -f a.yaml -f -"), &[])
            .fails(1, "<stdin>:7: ConfigMap capaso-catalogue: data.regions: line 2 of the table");
    }
}

#[test]
fn what_does_not_fit_a_config_map_is_refused_until_it_is_narrowed() {
    let name = |number| format!("Standard_X{number}_{}", "x".repeat(1000));
    let many: Value = (0..600).map(|it| size(&name(it), "atlantis", &[], json!([]))).collect();
    let shell = Shell::with(&[("many.json", &many.to_string())]);
    shell
        .run("catalogue -f many.json")
        .fails(2, "a ConfigMap holds 1024; keep less with --location or --size");
    let narrowed = shell.run("catalogue -f many.json --size standard_x59 -l Atlantis").succeeds();
    assert_eq!(narrowed.matches("Standard_X").count(), 2 * 11);
    shell.run("catalogue -f many.json -l eastus").fails(2, "the input has nothing of eastus");
    shell.run("catalogue -f many.json -s D2").fails(2, "--size: no size starts like that");
    for (input, words) in [
        ("[]", "lists no VM size"),
        ("ResourceType  Locations", "<stdin>:1: "),
        (&listing().replace("vCPUs", "CPUs"), "Standard_X1 lacks the capability vCPUs"),
        (&listing().replace("_X1", ",X1"), "\"Standard,X1\" is not the name of a size"),
    ] {
        shell.pipe(input, "catalogue -f -", &[]).fails(2, words);
    }
}
