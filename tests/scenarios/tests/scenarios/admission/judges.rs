//! The two that give a verdict on a write: a real API server, and `capaso validate`.

use std::{fs, process::Command, time::Duration};

use capaso_bed::{ApiServer, ApiServerOptions, Objects, capaso_binary, manifest, repository};
use serde_json::{Value, json};

/// A create, an update from `old`, or the deletion of `old` if `new` is null.
pub struct Write {
    pub name: String,
    pub old: Option<Value>,
    pub new: Value,
}

/// An error holds the words of the refusal.
pub type Verdict = Result<(), String>;

pub fn shipped(folder: &str) -> Vec<Value> {
    manifest::read(&repository().join(folder)).unwrap()
}

/// Installing the CRDs also shows that their rules are within the server's cost budget.
pub async fn with_crds() -> ApiServer {
    let server = ApiServer::start(ApiServerOptions::default()).await.unwrap();
    server.install_crds(&shipped("crds")).await.unwrap();
    server
}

pub async fn api_server(writes: &[Write]) -> Vec<Verdict> {
    let server = with_crds().await;
    let objects = server.objects().unwrap();

    // Old objects go in before the policies, so they can be ones that only CAPZ would have taken.
    for (index, write) in writes.iter().enumerate() {
        let namespace = format!("case-{index}");
        let object =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}});
        objects.create(&object).await.unwrap();
        if let Some(old) = &write.old {
            store(&objects, &within(&namespace, old)).await.expect(&write.name);
        }
    }
    enforce_policies(&server).await;

    let mut verdicts = Vec::new();
    for (index, write) in writes.iter().enumerate() {
        let namespace = format!("case-{index}");
        let outcome = match &write.old {
            Some(old) if write.new.is_null() => {
                let (kind, _, name) = Objects::identify(old).unwrap();
                objects.delete(&kind, &namespace, name).await.map(drop)
            }
            _ => objects.apply(&within(&namespace, &write.new)).await.map(drop),
        };
        verdicts.push(outcome.map_err(|error| format!("{error:#}")));
    }
    verdicts
}

fn within(namespace: &str, object: &Value) -> Value {
    let mut object = object.clone();
    object["metadata"]["namespace"] = json!(namespace);
    object
}

async fn store(objects: &Objects, object: &Value) -> anyhow::Result<()> {
    objects.apply(object).await?;
    if let Some(status) = object.get("status") {
        let (kind, namespace, name) = Objects::identify(object)?;
        objects
            .patch(&kind, namespace, &format!("{name}/status"), &json!({"status": status}))
            .await?;
    }
    Ok(())
}

/// Nothing announces that a policy is in force, so this asks until the last one refuses.
pub async fn enforce_policies(server: &ApiServer) {
    let objects = server.objects().unwrap();
    for policy in shipped("manifests/policies") {
        objects.apply(&policy).await.unwrap();
    }
    for attempt in 0..600 {
        let template = json!({
            "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1",
            "kind": "AzureManagedMachinePoolTemplate",
            "metadata": {"name": format!("no-pool-name-{attempt}")},
            "spec": {"template": {"spec": {"mode": "User", "sku": "any"}}},
        });
        let refusal = objects.create(&template).await.err();
        if refusal.is_some_and(|error| format!("{error:#}").contains("spec.name")) {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("the policies never came into force");
}

pub fn dry_run(server: &ApiServer, object: &Value) -> Verdict {
    let file = server.folder().join("dry-run.json");
    fs::write(&file, object.to_string()).unwrap();
    let mut kubectl = server.kubectl();
    kubectl.args(["apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f"]);
    let output = kubectl.arg(file).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

/// One run judges every write, each in a namespace and a file of its own.
pub fn command(writes: &[Write]) -> Vec<Verdict> {
    let folder = tempfile::tempdir().unwrap();
    let file = |index: usize| format!("case-{index}.json");
    let save = |side: &str, index: usize, object: &Value| {
        let object = within(&format!("case-{index}"), object);
        fs::create_dir_all(folder.path().join(side)).unwrap();
        fs::write(folder.path().join(side).join(file(index)), object.to_string()).unwrap();
    };
    for (index, write) in writes.iter().enumerate().filter(|(_, write)| !write.new.is_null()) {
        save("new", index, &write.new);
        write.old.iter().for_each(|old| save("old", index, old));
    }

    let mut command = Command::new(capaso_binary().unwrap());
    command.env_clear().current_dir(&folder).args(["validate", "-f", "new", "--old", "old"]);
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1), "some writes are invalid:\n{text}");
    (0..writes.len())
        .map(|index| {
            let lines: Vec<_> = text.lines().filter(|line| line.contains(&file(index))).collect();
            if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
        })
        .collect()
}
