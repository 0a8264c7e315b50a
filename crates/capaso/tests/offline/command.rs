//! `capaso render` and `capaso validate`, as a script sees them.

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use capaso::input;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixture::{self, Fixture};

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A folder to run the program in.
pub struct Shell(TempDir);

impl Shell {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments, &[])
    }

    pub fn pipe(&self, input: &str, arguments: &str, variables: &[(&str, &str)]) -> Run {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_capaso"));
        command.args(arguments.split(' ')).env_clear().envs(variables.iter().copied());
        let output = command.current_dir(&self.0).stdin(stdin).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap();
        Run { code, stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""));
        self.stdout
    }

    #[track_caller]
    pub fn fails(&self, code: i32, words: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (code, ""), "{}", self.stderr);
        assert!(self.stderr.contains(words), "{:?} lacks {words:?}", self.stderr);
    }
}

pub fn text(name: &str) -> String {
    fs::read_to_string(fixture::path(name)).unwrap()
}

#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1)
}

/// The first line that has some words.
pub fn line_of(text: &str, words: &str) -> usize {
    text.lines().position(|line| line.contains(words)).unwrap() + 1
}

#[test]
fn validate_exits_with_0_for_valid_manifests() {
    let shell = Shell::with(&[("a.yaml", &text("minimal"))]);
    assert_eq!(shell.run("validate -f a.yaml").succeeds(), "valid: 4 of 6 objects are capaso's\n");
}

#[test]
fn the_example_is_valid() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/aks.yaml");
    Shell::with(&[]).pipe(&fs::read_to_string(example).unwrap(), "validate -f -", &[]).succeeds();
}

#[test]
fn an_invalid_manifest_exits_with_1_and_names_file_line_object_and_field() {
    let mistakes = [
        // The schema's, the rules', and translation's.
        (
            "validate render",
            "location: westeurope",
            "Location: westeurope",
            "spec.Location: is not a known field; write location",
        ),
        ("validate", "version: v1.33.2", "version: v1.33", "spec.version: must have three numbers"),
        ("validate render", "subscriptionID: sub", "subscriptionID: a/b", "spec.subscriptionID: "),
    ];
    for (commands, old, new, words) in mistakes {
        let manifest = edited(&text("minimal"), old, new);
        let line = line_of(&manifest, new);
        let shell = Shell::with(&[("bad.yaml", &manifest)]);
        for command in commands.split(' ') {
            let expected =
                format!("error: bad.yaml:{line}: AzureManagedControlPlane shop: {words}");
            shell.run(&format!("{command} -f bad.yaml")).fails(1, &expected);
        }
    }
}

#[test]
fn every_mistake_is_reported_at_once() {
    let manifest = edited(&text("minimal"), "mode: System", "mode: system");
    let manifest = edited(&manifest, "type: WorkloadIdentity", "type: Workload");
    let run = Shell::with(&[]).pipe(&manifest, "validate -f -", &[]);
    run.fails(1, "spec.mode: must be one of System, User");
    run.fails(1, "spec.type: must be one of ServicePrincipal");
}

#[test]
fn an_unusable_call_exits_with_2() {
    let template = edited(&text("minimal"), "westeurope", "${AZURE_LOCATION}");
    let shell = Shell::with(&[
        ("good.yaml", &text("minimal")),
        ("empty.yaml", "# nothing\n"),
        ("broken.yaml", "apiVersion: v1\nkind: Secret\n---\na: 1\nb: : 2\n"),
        ("values.yaml", "replicas: 3\n"),
        ("template.yaml", &template),
    ]);
    let calls = [
        ("validate", "--filename <FILE>"),
        ("validate -f empty.yaml", "the input holds no objects"),
        ("validate -f missing.yaml", "cannot read missing.yaml"),
        ("validate -f good.yaml --old missing.yaml", "cannot read missing.yaml"),
        ("validate -f broken.yaml", "broken.yaml:5: invalid YAML"),
        ("validate -f values.yaml", "values.yaml:1: this is not a Kubernetes object"),
        ("validate -f template.yaml", "${AZURE_LOCATION} in spec.location"),
        ("render -f empty.yaml", "the input holds no objects"),
        ("render -f missing.yaml", "cannot read missing.yaml"),
        ("render -f good.yaml -o xml", "yaml, json"),
        ("render -f good.yaml --feature-gates Teleport=true", "Teleport is no gate"),
        ("validate -f good.yaml --feature-gates MachinePool", "write MachinePool=true or"),
    ];
    for (arguments, words) in calls {
        shell.run(arguments).fails(2, words);
    }
}

#[test]
fn old_makes_it_judge_the_change() {
    let old = text("minimal");
    let shell = Shell::with(&[
        ("old.yaml", &old),
        ("upgraded.yaml", &edited(&old, "v1.33.2", "v1.34.1")),
        ("moved.yaml", &edited(&old, "westeurope", "northeurope")),
        (
            "unplaced.yaml",
            &edited(&old, "westeurope", "northeurope").replace("namespace: team, ", ""),
        ),
        ("elsewhere.yaml", &old.replace("namespace: team", "namespace: other")),
        ("helm.yaml", &text("helm")),
    ]);
    shell.run("validate -f upgraded.yaml --old old.yaml").succeeds();
    shell.run("validate -f old.yaml --old upgraded.yaml").fails(1, "spec.version: ");
    shell.run("validate -f moved.yaml").succeeds();
    shell.run("validate -f moved.yaml --old old.yaml").fails(1, "spec.location: ");
    shell.run("validate -f unplaced.yaml --old old.yaml").fails(1, "spec.location: ");
    shell.run("validate -f moved.yaml --old elsewhere.yaml").succeeds();
    shell.run("validate -f helm.yaml --old old.yaml").succeeds();
    shell.run("validate -f old.yaml --old helm.yaml").succeeds();
}

#[test]
fn json_is_one_list_and_yaml_holds_the_same_objects() {
    let shell = Shell::with(&[("a.yaml", &text("control-plane"))]);
    let objects = Fixture::load("control-plane").rendered();
    let list: Value =
        serde_json::from_str(&shell.run("render -f a.yaml -o json").succeeds()).unwrap();
    assert_eq!(list, json!({"apiVersion": "v1", "kind": "List", "items": objects}));

    let yaml = shell.run("render -f a.yaml").succeeds();
    let documents = input::read_from("output", yaml.as_bytes()).unwrap();
    assert_eq!(documents.into_iter().map(|it| it.object).collect::<Vec<_>>(), objects);
}

#[test]
fn standard_input_several_files_a_folder_and_a_list_all_give_the_same() {
    let whole = text("minimal");
    let (first, rest) = whole.split_once("---\n").unwrap();
    let shell = Shell::with(&[("a.yaml", first), ("b.yml", rest), ("notes.txt", "not: [yaml")]);
    let items: Vec<_> =
        Fixture::load("minimal").documents.into_iter().map(|it| it.object).collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();

    let expected = shell.pipe(&whole, "render -f -", &[]).succeeds();
    assert!(expected.contains("kind: ManagedCluster\n"), "{expected}");
    assert_eq!(shell.run("render -f a.yaml -f b.yml").succeeds(), expected);
    assert_eq!(shell.run("render -f .").succeeds(), expected);
    assert_eq!(shell.pipe(rest, "render -f a.yaml -f -", &[]).succeeds(), expected);
    assert_eq!(shell.pipe(&list, "render -f -", &[]).succeeds(), expected);
    shell.pipe("kind: [", "render -f -", &[]).fails(2, "<stdin>:1: ");
}

#[test]
fn line_endings_change_nothing() {
    let (shell, manifest) = (Shell::with(&[]), text("control-plane"));
    let expected = shell.pipe(&manifest, "render -f -", &[]).succeeds();
    for ending in ["\r\n", "\r"] {
        let output = shell.pipe(&manifest.replace('\n', ending), "render -f -", &[]).succeeds();
        assert_eq!(output, expected, "{ending:?}");
    }
}

#[test]
fn an_object_without_its_cluster_can_be_validated_but_not_rendered() {
    let whole = text("minimal");
    let pool = whole.rsplit("---\n").next().unwrap();
    let shell = Shell::with(&[("pool.yaml", pool)]);
    shell.run("validate -f pool.yaml").succeeds();
    shell
        .run("render -f pool.yaml")
        .fails(1, "AzureManagedMachinePool system: the input is incomplete");
}

#[test]
fn a_missing_identity_is_only_a_warning_since_it_may_exist_already() {
    let whole = text("minimal");
    let shell =
        Shell::with(&[("a.yaml", whole.split_once("---\n").unwrap().1), ("b.yaml", &whole)]);
    let run = shell.run("render -f a.yaml");
    assert_eq!((run.code, run.stdout), (0, shell.run("render -f b.yaml").succeeds()));
    assert!(
        run.stderr.starts_with("warning: ") && run.stderr.contains("team/deployer"),
        "{}",
        run.stderr
    );
}

#[test]
fn the_default_subscription_comes_from_the_environment() {
    let manifest = edited(&text("minimal"), "  subscriptionID: sub\n", "");
    let variables = [("AZURE_SUBSCRIPTION_ID", "from-variable")];
    let output = Shell::with(&[]).pipe(&manifest, "render -f -", &variables).succeeds();
    assert!(output.contains("/subscriptions/from-variable/"), "{output}");
}

#[test]
fn a_closed_feature_gate_refuses_its_kinds_and_no_others() {
    let shell = Shell::with(&[("a.yaml", &text("minimal"))]);
    for command in ["validate", "render"] {
        let with = |gates: &str| shell.run(&format!("{command} -f a.yaml --feature-gates={gates}"));
        with("MachinePool=false").fails(1, "shop: needs the feature gate MachinePool");
        let expected = with("").succeeds();
        assert_eq!(
            with("ASOAPI=false,MachinePool=true,AKSResourceHealth=true").succeeds(),
            expected
        );
    }
}

#[test]
fn a_secret_is_never_echoed() {
    const SECRET: &str = "correct-horse";
    let cluster = edited(&text("minimal"), "{name: deployer}", "{name: principal}");
    let whole = format!("{}---\n{cluster}", text("identities"));
    let patch =
        |patch: &str| format!("location: westeurope\n  asoManagedClusterPatches: ['{patch}']");
    let inputs = [
        (whole.clone(), 0),
        (edited(&whole, "{clientSecret: ", "{wrongKey: "), 0),
        (edited(&whole, "stringData: {clientSecret: ", "data: {clientSecret: "), 0),
        (edited(&whole, "{name: password}", SECRET), 1),
        (edited(&whole, "location: westeurope", &patch(&format!("{{\"password\": \"{SECRET}"))), 1),
        (edited(&whole, "location: westeurope", &patch(&format!("{{metadata: {SECRET}}}"))), 1),
        (edited(&whole, "correct-horse}", "correct-horse"), 2),
        (edited(&whole, SECRET, &format!("\"{SECRET}")), 2),
        (edited(&whole, SECRET, &format!("*{SECRET}")), 2),
        (edited(&whole, SECRET, &format!("!!int {SECRET}")), 2),
    ];
    let shell = Shell::with(&[]);
    for (index, (input, code)) in inputs.iter().enumerate() {
        for arguments in ["validate -f -", "render -f -"] {
            let run = shell.pipe(input, arguments, &[]);
            assert_eq!(run.code, *code, "input {index}: {run:?}");
            assert!(!format!("{run:?}").contains(SECRET), "input {index}: {run:?}");
        }
    }
}

#[test]
fn a_mistake_in_one_cluster_hides_none_in_another_or_in_the_syntax() {
    let first = edited(&text("minimal"), "mode: System", "mdoe: System");
    let second = edited(&text("minimal"), "subscriptionID: sub", "subscriptionID: a/b");
    let second = second.replace("namespace: team", "namespace: other");
    let shell = Shell::with(&[("a.yaml", &first), ("b.yaml", &second), ("c.yaml", "a: [")]);
    let run = shell.run("render -f a.yaml -f b.yaml");
    run.fails(1, "spec.mdoe: is not a known field; did you mean mode?");
    run.fails(1, "spec.subscriptionID: ");
    assert!(!run.stderr.contains("SystemPool") && !run.stderr.contains("warning"), "{run:?}");
    let run = shell.run("validate -f . -f missing.yaml");
    ["did you mean mode?", "c.yaml:1: invalid YAML", "cannot read missing.yaml"]
        .iter()
        .for_each(|it| run.fails(2, it));
}

#[test]
fn variables_and_the_namespace_can_be_given_from_outside() {
    let (shell, whole) = (Shell::with(&[]), text("minimal"));
    let template = edited(&whole, "westeurope", "${REGION:=westeurope}").replace("shop", "${NAME}");
    let template = template.replace("namespace: team, ", "");
    let filled = shell.pipe(&template, "render -f - --envsubst -n team", &[("NAME", "shop")]);
    assert_eq!(filled.succeeds(), shell.pipe(&whole, "render -f -", &[]).succeeds());
    shell.pipe(&template, "render -f - --envsubst", &[]).fails(2, "the variable NAME is not set");
}

#[test]
fn a_slip_in_one_of_cluster_apis_objects_is_named_there() {
    let shell = Shell::with(&[]);
    let manifest =
        edited(&text("minimal"), "kind: AzureManagedCluster,", "kind: azuremanagedcluster,");
    let words = "did Cluster team/shop mean it by azuremanagedcluster shop of";
    shell.pipe(&manifest, "render -f -", &[]).fails(1, words);
    let run = shell.pipe(&manifest, "validate -f -", &[]);
    assert!(run.code == 0 && run.stderr.contains(words), "{run:?}");

    for (api_version, kind, verdict) in [
        ("cluster.x-k8s.io/v1beta2", "CLUSTER", Some("did you mean Cluster?")),
        ("cluster.x-k8.io/v1beta2", "MachinePool", Some("did you mean cluster.x-k8s.io/v1beta2?")),
        ("cluster.x-k8s.io/v1beta2", "MachineHealthCheck", None),
        ("postgresql.cnpg.io/v1", "Cluster", None),
    ] {
        let object = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}}}");
        let run = shell.pipe(&format!("{}---\n{object}", text("minimal")), "validate -f -", &[]);
        match verdict {
            Some(words) => run.fails(1, words),
            None => assert_eq!(run.code, 0, "{run:?}"),
        }
    }

    let manifest =
        edited(&text("minimal"), "  clusterName: shop\n", "  clusterName: shop\n  replicas: '2'\n");
    let line = line_of(&manifest, "'2'");
    shell.pipe(&manifest, "render -f -", &[]).fails(1, &format!("<stdin>:{line}: MachinePool "));
}

#[test]
fn a_remark_stays_on_one_line() {
    let manifest = edited(&text("minimal"), "mode: System", "\"a\\nb\\e\": 1\n  mode: System");
    Shell::with(&[])
        .pipe(&manifest, "validate -f -", &[])
        .fails(1, r"spec.a\nb\u{1b}: is not a known");
}

#[test]
fn a_result_goes_to_standard_output_for_a_hyphen_and_through_a_link() {
    let shell = Shell::with(&[("a.yaml", &text("minimal")), ("target.yaml", "old")]);
    let printed = shell.run("convert -f a.yaml").stdout;
    assert!(printed.contains("AzureASOManagedControlPlane"));
    assert_eq!(shell.run("convert -f a.yaml -o -").stdout, printed);

    let folder = shell.0.path();
    std::os::unix::fs::symlink("target.yaml", folder.join("link.yaml")).unwrap();
    assert_eq!(shell.run("convert -f a.yaml -o link.yaml").code, 0);
    assert_eq!(fs::read_to_string(folder.join("target.yaml")).unwrap(), printed);

    // The program's standard output is a pipe.
    std::os::unix::fs::symlink("/dev/stdout", folder.join("pipe")).unwrap();
    assert_eq!(shell.run("convert -f a.yaml -o pipe").stdout, printed);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 4);
}

#[test]
fn a_reference_cannot_lead_to_another_resource_than_it_names() {
    let identity = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ManagedIdentity/userAssignedIdentities";
    for (name, code) in [("kubelet", 0), ("a/../b", 1), ("a?b", 1), ("a#b", 1), ("%2e%2e", 1)] {
        let field = format!(
            "location: westeurope\n  asoManagedClusterPatches: ['{{\"spec\": {{\"diskEncryptionSetReference\": {{\"armId\": \"{identity}/{name}\"}}}}}}']"
        );
        let manifest = edited(&text("minimal"), "location: westeurope", &field);
        let run = Shell::with(&[]).pipe(&manifest, "render -f -", &[]);
        assert_eq!(
            (run.code, run.stderr.contains("must be an Azure ID")),
            (code, code == 1),
            "{name}: {run:?}"
        );
    }
}
