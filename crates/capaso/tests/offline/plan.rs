//! `capaso plan --old`, and the habits that all commands share.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::command::{Run, Shell, edited, line_of};

const EXAMPLE: &str = include_str!("../../../../examples/aks.yaml");
const README: &str = include_str!("../../../../README.md");
const SPEC: &str = "  location: westeurope\n";

fn plan(old: &str, new: &str, flags: &str) -> Run {
    let shell = Shell::with(&[("old.yaml", old), ("new.yaml", new)]);
    shell.run(format!("plan --old old.yaml -f new.yaml {flags}").trim_end())
}

#[track_caller]
fn expect(run: Run, code: i32, parts: &[&str]) -> String {
    assert_eq!((run.code, run.stderr.as_str()), (code, ""), "{}", run.stdout);
    parts
        .iter()
        .for_each(|part| assert!(run.stdout.contains(part), "{part:?} is not in:\n{}", run.stdout));
    run.stdout
}

fn upgraded() -> String {
    edited(&EXAMPLE.replace("v1.33.2", "v1.34.1"), "replicas: 2", "replicas: 1")
}

fn with_spec(fields: &str) -> String {
    edited(EXAMPLE, SPEC, &format!("{SPEC}  {fields}\n"))
}

#[test]
fn the_readme_shows_what_an_upgrade_prints() {
    let shown = expect(
        plan(EXAMPLE, &upgraded(), ""),
        1,
        &["! restarts nodes", "! destructive: nodes are removed"],
    );
    assert!(README.contains(&shown), "{shown}");
}

#[test]
fn markdown_has_a_table_and_keeps_users_text_as_text() {
    let new = edited(
        &upgraded(),
        SPEC,
        &format!("{SPEC}  additionalTags: {{note: \"```\\n</details> | @all\"}}\n"),
    );
    insta::assert_snapshot!("plan-markdown", expect(plan(EXAMPLE, &new, "-o markdown"), 1, &[]));
}

#[test]
fn the_same_manifests_change_nothing_and_none_create_everything() {
    expect(plan(EXAMPLE, EXAMPLE, ""), 0, &["Plan: 6 unchanged.\n"]);
    let parts = [
        "+ ManagedCluster hello: create, unless it exists\n",
        "  create ResourceGroup default/hello\n",
        "Plan: 6 to create.",
    ];
    expect(plan("", EXAMPLE, "--writes"), 1, &parts);
}

#[test]
fn what_the_new_manifests_drop_is_deleted() {
    let without_apps = &EXAMPLE[..EXAMPLE.find("# A pool for your workloads").unwrap()];
    expect(
        plan(EXAMPLE, without_apps, ""),
        1,
        &["- ManagedClustersAgentPool hello-apps: delete\n", "1 to delete, 5 unchanged."],
    );
    expect(plan(EXAMPLE, "", ""), 1, &["Plan: 6 to delete. 6 destructive."]);
}

#[test]
fn a_deletion_leaves_a_network_that_another_cluster_uses() {
    let network = "virtualNetwork: {name: shared, resourceGroup: hello}";
    let second = with_spec(network)
        .replace("hello", "other")
        .replace("resourceGroup: other", "resourceGroup: hello");
    let shell = Shell::with(&[("both.yaml", &format!("{}---\n{second}", with_spec(network)))]);
    let parts = [
        "- ManagedCluster hello: delete\n",
        "= VirtualNetwork shared: leave in Azure (another cluster's",
        "= ResourceGroup hello: leave in Azure",
    ];
    let shown = expect(shell.run("plan --old both.yaml --delete hello"), 1, &parts);
    assert!(!shown.contains("ManagedCluster other"), "{shown}");
    shell
        .run("plan --old both.yaml --delete hallo")
        .fails(2, "has no Cluster hallo; it has: hello, other");
}

#[test]
fn each_kind_of_refusal_exits_with_3() {
    let moved = edited(EXAMPLE, SPEC, "  location: northeurope\n");
    let place = format!(
        "refused: new.yaml:{}: AzureManagedControlPlane hello: spec.location",
        line_of(&moved, "northeurope")
    );
    expect(plan(EXAMPLE, &moved, ""), 3, &[&place]);

    let patch =
        |spec: &str| with_spec(&format!("asoManagedClusterPatches: ['{{\"spec\": {spec}}}']"));
    expect(
        plan(EXAMPLE, &patch(r#"{"sku": {"tier": "Gold"}}"#), ""),
        3,
        &["! would be refused: ASO does not take spec.sku.tier"],
    );
    expect(
        plan(EXAMPLE, &patch(r#"{"dnsPrefix": "new"}"#), ""),
        3,
        &["! would be refused: Azure cannot change dnsPrefix"],
    );
    let last = Shell::with(&[("old.yaml", EXAMPLE)])
        .run("plan --old old.yaml --delete MachinePool/hello-system");
    expect(last, 3, &["LastSystemPool"]);
}

#[test]
fn a_pause_holds_a_change_back_and_says_so() {
    let paused =
        edited(&upgraded(), "spec:\n  controlPlaneRef", "spec:\n  paused: true\n  controlPlaneRef");
    expect(
        plan(EXAMPLE, &paused, ""),
        0,
        &["ManagedCluster hello: unchanged (paused)", "warning: Cluster hello: Paused"],
    );
}

#[test]
fn no_format_shows_a_secret() {
    let with_password = |password: &str| {
        let settings = format!("configurationSettings: {{git.password: {password}}}");
        let identity = "type: ServicePrincipal\n  clientSecret: {name: sp}";
        let secret = format!(
            "---\n{{apiVersion: v1, kind: Secret, metadata: {{name: sp}}, stringData: {{clientSecret: {password}}}}}\n"
        );
        let manifests = with_spec(&format!(
            "extensions: [{{name: flux, extensionType: microsoft.flux, {settings}}}]"
        ));
        edited(&manifests, "type: WorkloadIdentity", identity) + &secret
    };
    let (old, new) = (with_password("hush-before"), with_password("hush-after"));
    for format in ["text", "markdown", "json", "yaml"] {
        let shown = expect(
            plan(&old, &new, &format!("--writes -o {format}")),
            1,
            &["(secret)", "hello-aso-secret"],
        );
        assert!(!shown.contains("hush") && !shown.contains("aHVzaC"), "{shown}");
    }
}

#[test]
fn every_flavor_comes_to_rest_and_can_be_deleted() {
    let flavors = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("manifests/flavors");
    let read = |prefix: &str| -> Vec<String> {
        let files = std::fs::read_dir(&flavors).unwrap().map(|it| it.unwrap().path());
        files
            .filter(|it| it.file_name().unwrap().to_string_lossy().starts_with(prefix))
            .map(|it| std::fs::read_to_string(it).unwrap())
            .collect()
    };
    let id = "11111111-1111-1111-1111-111111111111";
    let variables = [
        ("ASO_CREDENTIAL_SECRET_NAME", "credential"),
        ("AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY", id),
        ("AZURE_CONTROL_PLANE_MACHINE_TYPE", "Standard_D2s_v3"),
        ("AZURE_LOCATION", "westus2"),
        ("AZURE_NODE_MACHINE_TYPE", "Standard_D2s_v3"),
        ("AZURE_SUBSCRIPTION_ID", id),
        ("AZURE_TENANT_ID", id),
        ("CLUSTER_IDENTITY_NAME", "identity"),
        ("CLUSTER_NAME", "shop"),
        ("KUBERNETES_VERSION", "v1.33.5"),
    ];
    let classes = read("clusterclass").join("\n---\n");
    for flavor in read("cluster-template") {
        let flavor =
            if flavor.contains("topology:") { format!("{classes}\n---\n{flavor}") } else { flavor };
        let run = Shell::with(&[]).pipe(
            &flavor,
            "plan --envsubst --old - --delete shop -o json",
            &variables,
        );
        let plan: Value = serde_json::from_str(&expect(run, 1, &[])).unwrap();
        let resources = plan["resources"].as_array().unwrap();
        let has_nodes =
            |it: &Value| it["kind"] == "VirtualMachine" || it["kind"] == "ManagedClustersAgentPool";
        assert!(
            resources.iter().any(has_nodes) && resources.iter().all(|it| it["action"] == "delete"),
            "{plan:#}"
        );
        assert_eq!(plan["notes"], serde_json::json!([]));
    }
}

#[test]
fn render_draws_each_resource_below_its_parent() {
    let chart =
        Shell::with(&[("aks.yaml", EXAMPLE)]).run("render -f aks.yaml -o mermaid").succeeds();
    let node = |label: &str| {
        chart.lines().find_map(|line| line.trim().strip_suffix(&format!("[\"{label}\"]"))).unwrap()
    };
    let chain = [
        "Cluster<br>hello",
        "ResourceGroup<br>hello",
        "ManagedCluster<br>hello",
        "ManagedClustersAgentPool<br>hello-apps",
    ];
    assert!(
        chain.windows(2).all(|pair| chart.contains(&format!(
            "  {} --> {}\n",
            node(pair[0]),
            node(pair[1])
        ))),
        "{chart}"
    );
}

#[test]
fn a_call_that_cannot_work_says_why() {
    let config = "contexts: [{name: staging, context: {cluster: c, user: u}}]\nusers: [{name: u, user: {token: hush}}]";
    let shell = Shell::with(&[("config", config), ("aks.yaml", EXAMPLE)]);
    for command in ["plan -f aks.yaml", "status", "doctor", "collect"] {
        shell.run(command).fails(2, "no management cluster is configured");
        shell
            .run(&format!("{command} --kubeconfig config --context prod"))
            .fails(2, "has no context prod; it has: staging");
        shell.run(&format!("{command} -n a/b")).fails(2, "lowercase letters and digits");
    }
    shell.run("plan --old - -f -").fails(2, "only once");
    shell.run("status --wait --timeout soon").fails(2, "90s or 1h30m");
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let shell = Shell::with(&[]);
    for command in [
        "run",
        "plan",
        "status",
        "doctor",
        "collect",
        "render",
        "validate",
        "manifests",
        "completion",
    ] {
        let help = shell.run(&format!("{command} --help")).succeeds();
        assert!(
            help.split_once("Examples:")
                .is_some_and(|(_, it)| it.contains(&format!("capaso {command}"))),
            "{help}"
        );
    }
    for name in ["bash", "zsh", "fish"] {
        assert!(shell.run(&format!("completion {name}")).succeeds().contains("all-namespaces"));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/aks.yaml");
    for arguments in [&["completion", "bash"][..], &["plan", "--old", example, "-f", example]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_capaso"));
        let output =
            command.args(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}
