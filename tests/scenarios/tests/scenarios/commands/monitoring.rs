//! Logs, metrics, alerts, the dashboard, and CAPZ's flags.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use capaso_bed::{capaso_binary, manifest, repository, tools};
use capaso_scenarios::{Manifest, Method, POOL, Setup, World, text};
use serde_json::{Value, json};

use super::assert_has;

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

fn shipped() -> Vec<Value> {
    manifest::parse(&output(
        Command::new(capaso_binary().unwrap()).args(["manifests", "--monitoring"]),
    ))
    .unwrap()
}

fn shipped_one(kind: &str) -> Value {
    shipped().into_iter().find(|it| it["kind"] == kind).unwrap()
}

/// The queries of the dashboard, with a duration in place of Grafana's variable.
fn dashboard_queries() -> Vec<String> {
    let dashboard: Value =
        serde_json::from_str(text(&shipped_one("ConfigMap")["data"]["dashboard.json"])).unwrap();
    let targets = dashboard["panels"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["targets"].as_array().unwrap());
    targets.map(|it| text(&it["expr"]).replace("$__rate_interval", "1m")).collect()
}

#[test]
fn the_alerts_and_the_dashboards_queries_pass_promtool() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, content: &str| fs::write(folder.path().join(name), content).unwrap();
    write("alerts.yaml", &shipped_one("PrometheusRule")["spec"].to_string());
    write("test.yaml", include_str!("alerts.yaml"));
    let record = |(number, query)| json!({"record": format!("panel_{number}"), "expr": query});
    let records: Vec<Value> = dashboard_queries().into_iter().enumerate().map(record).collect();
    write("panels.yaml", &json!({"groups": [{"name": "panels", "rules": records}]}).to_string());
    let promtool = |arguments: &[&str]| {
        output(Command::new(tools::promtool().unwrap()).args(arguments).current_dir(&folder))
    };
    promtool(&["check", "rules", "alerts.yaml", "panels.yaml"]);
    promtool(&["test", "rules", "test.yaml"]);
    for rule in shipped_one("PrometheusRule")["spec"]["groups"][0]["rules"].as_array().unwrap() {
        assert_has(include_str!("alerts.yaml"), &[text(&rule["alert"])]);
    }
}

#[test]
fn the_monitors_select_the_services_of_capaso_and_aso() {
    let mut kustomize = Command::new(tools::kubernetes().unwrap().kubectl);
    let built = manifest::parse(&output(
        kustomize.arg("kustomize").arg(repository().join("manifests/monitoring")),
    ))
    .unwrap();
    let shipped = shipped();
    assert!(
        built.len() == shipped.len() && built.iter().all(|it| shipped.contains(it)),
        "{built:#?}"
    );

    let deployment = manifest::read(&repository().join(Path::new("manifests/deployment.yaml")))
        .unwrap()
        .remove(0);
    let (pod, service) = (&deployment["spec"]["template"], shipped_one("Service"));
    let has_all = |labels: &Value, wanted: &Value| {
        wanted.as_object().unwrap().iter().all(|(key, it)| labels[key] == *it)
    };
    let has_port = |ports: &Value, name: &Value| {
        ports.as_array().unwrap().iter().any(|it| it["name"] == *name)
    };
    assert!(has_all(&pod["metadata"]["labels"], &service["spec"]["selector"]));
    assert!(has_port(
        &pod["spec"]["containers"][0]["ports"],
        &service["spec"]["ports"][0]["targetPort"]
    ));

    let mut services = manifest::parse(&tools::aso_manifest().unwrap()).unwrap();
    services.retain(|it| it["kind"] == "Service");
    services.push(service);
    let selected = |monitor: &Value| {
        let spec = &monitor["spec"];
        let is_selected = |it: &&Value| {
            has_all(&it["metadata"]["labels"], &spec["selector"]["matchLabels"])
                && has_port(&it["spec"]["ports"], &spec["endpoints"][0]["port"])
        };
        services
            .iter()
            .filter(is_selected)
            .map(|it| text(&it["metadata"]["name"]))
            .collect::<Vec<_>>()
    };
    let selections: Vec<_> =
        shipped.iter().filter(|it| it["kind"] == "ServiceMonitor").map(selected).collect();
    assert_eq!(
        selections,
        [["capaso-metrics"], ["azureserviceoperator-controller-manager-metrics-service"]]
    );
}

#[tokio::test]
async fn a_real_scrape_has_every_series_in_use_and_the_log_names_the_cluster() {
    let flags = [
        "--log-json",
        "--insecure-diagnostics=false",
        "--v=0",
        "--sync-period",
        "1m",
        "--enable-tracing",
    ];
    let world =
        World::with(Setup { flags: flags.map(str::to_owned).to_vec(), ..Setup::default() }).await;
    Manifest::named(&world, "orchard").provision(&world).await;
    let pool = format!("{}/agentPools/system", world.aks_id("orchard", "orchard"));
    let _quota = world.azure().fail(Method::PUT, &pool, 400, "QuotaExceeded", "no cores are left");
    world.patch("MachinePool", "orchard-system", json!({"spec": {"replicas": 3}})).await;
    world.until_condition(POOL, "orchard-system", "Ready", |it| it.reason == "Failed").await;
    world.settle().await;

    let scrape = world.controller().metrics().await.unwrap();
    assert_has(
        &scrape,
        &[
            "capaso_children{kind=\"ManagedClustersAgentPool\",state=\"failed\",reason=\"QuotaExceeded\"} 1\n",
            "capaso_children{kind=\"ManagedCluster\",state=\"ready\",reason=\"\"} 1\n",
            "capaso_owners{kind=\"AzureManagedMachinePool\",state=\"failed\",reason=\"Failed\"} 1\n",
            "capaso_writes_total{kind=\"ResourceGroup\",verb=\"create\"} 1\n",
            "capaso_leader 1\n",
        ],
    );
    assert!(!scrape.contains("orchard") && !scrape.contains(world.namespace()), "{scrape}");
    let rules = shipped_one("PrometheusRule")["spec"]["groups"][0]["rules"].take();
    let alerts = rules.as_array().unwrap().iter().map(|it| text(&it["expr"]).to_owned());
    for query in dashboard_queries().into_iter().chain(alerts) {
        let words = |text| -> BTreeSet<&str> {
            str::split(text, |it: char| !it.is_alphanumeric() && it != '_').collect()
        };
        let used = words(&query);
        let names: Vec<&str> =
            used.iter().copied().filter(|it| it.starts_with("capaso_")).collect();
        let series = |name: &str| {
            scrape
                .lines()
                .filter(|line| line.split(['{', ' ']).next() == Some(name))
                .collect::<String>()
        };
        assert!(!names.is_empty() && names.iter().all(|name| !series(name).is_empty()), "{query}");
        let all: String = names.iter().map(|name| series(name)).collect();
        for label in
            ["kind", "state", "reason", "verb", "le"].into_iter().filter(|it| used.contains(it))
        {
            assert!(all.contains(&format!("{label}=\"")), "{query} uses {label}");
        }
    }

    let log = fs::read_to_string(world.controller().log()).unwrap();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let saying = |words: &str| {
        lines.iter().filter(|it| text(&it["fields"]["message"]).contains(words)).collect::<Vec<_>>()
    };
    assert_eq!(saying(" has no effect: ").len(), 4);
    assert_eq!(saying("--sync-period has no effect: capaso does not poll").len(), 1);
    let about_it = [saying("create"), saying("no cores are left")];
    assert!(about_it.iter().all(|lines| !lines.is_empty()));
    assert!(
        about_it
            .concat()
            .iter()
            .all(|it| it["span"]["cluster"] == format!("{}/orchard", world.namespace())),
        "{log}"
    );
}
