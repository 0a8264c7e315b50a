//! `capaso render` on fleets of several sizes. It reads `/proc`, and so needs Linux.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use capaso_bed::manifest;
use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};

use crate::root;

/// The name of the cluster in `examples/aks.yaml`. Each copy gets its number after it.
const NAME: &str = "hello";
const MIB: f64 = (1 << 20) as f64;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "100,1000,10000", value_parser = clap::value_parser!(u32).range(100..))]
    clusters: Vec<u32>,
    #[arg(long, value_delimiter = ',', default_value = "aks,class,export,self-managed")]
    fleet: Vec<Fleet>,
    /// Of these, the one with the median time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
}

#[derive(Clone, Copy, Debug, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
enum Fleet {
    /// Copies of examples/aks.yaml
    Aks,
    /// The flavor aks-topology, and its ClusterClass once
    Class,
    /// The AKS fleet as one List with statuses and managed fields, as kubectl exports it
    Export,
    /// The default flavor, with three control plane machines and two workers
    SelfManaged,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Measurement {
    fleet: Fleet,
    clusters: u32,
    input_mib: f64,
    aso_objects: usize,
    wall_seconds: f64,
    cpu_seconds: f64,
    peak_mib: f64,
}

pub fn run(capaso: &Path, options: &Options) -> Result<Value> {
    let (folder, mut results) = (tempfile::tempdir()?, Vec::new());
    let file = folder.path().join("fleet.yaml");
    println!("fleet         clusters  input MiB  ASO objects  wall s   CPU s  peak MiB");
    for &fleet in &options.fleet {
        for &clusters in &options.clusters {
            fs::write(&file, fleet.text(clusters)?)?;
            let runs = (0..options.runs).map(|_| measure(capaso, &file, fleet, clusters));
            let mut runs = runs.collect::<Result<Vec<_>>>()?;
            runs.sort_by(|a, b| a.wall_seconds.total_cmp(&b.wall_seconds));
            let it = runs.swap_remove(runs.len() / 2);
            let name = format!("{fleet:?}");
            println!(
                "{name:<12} {clusters:>9} {:>10.1} {:>12} {:>7.2} {:>7.2} {:>9.0}",
                it.input_mib, it.aso_objects, it.wall_seconds, it.cpu_seconds, it.peak_mib
            );
            results.push(it);
        }
    }
    Ok(serde_json::to_value(results)?)
}

fn measure(capaso: &Path, file: &Path, fleet: Fleet, clusters: u32) -> Result<Measurement> {
    let started = Instant::now();
    let mut command = Command::new(capaso);
    let mut child = command.args(["render", "-f"]).arg(file).stdout(Stdio::piped()).spawn()?;
    let mut output = BufReader::new(child.stdout.take().context("no standard output")?);
    let number = |file: &str, after: &str| -> Option<f64> {
        let text = fs::read_to_string(format!("/proc/{}/{file}", child.id())).ok()?;
        text.split_once(after)?.1.split_whitespace().next()?.parse().ok()
    };
    // It prints once all is worked out, and cannot end while that is unread.
    output.fill_buf()?;
    let peak_kib = number("status", "VmHWM:");
    let aso_objects =
        output.lines().map_while(Result::ok).filter(|it| it.starts_with("kind: ")).count();
    let cpu_nanoseconds = number("schedstat", "");
    let status = child.wait()?;
    ensure!(
        status.success() && aso_objects > clusters as usize,
        "render gave {aso_objects} objects, and {status}"
    );
    Ok(Measurement {
        fleet,
        clusters,
        input_mib: fs::metadata(file)?.len() as f64 / MIB,
        aso_objects,
        wall_seconds: started.elapsed().as_secs_f64(),
        cpu_seconds: cpu_nanoseconds.context("/proc does not tell the CPU time")? / 1e9,
        peak_mib: peak_kib.context("/proc does not tell the peak memory")? / 1024.0,
    })
}

impl Fleet {
    /// All clusters are in one namespace, which is the harder case for an index.
    fn text(self, clusters: u32) -> Result<String> {
        let example = fs::read_to_string(root().join("examples/aks.yaml"))?;
        let (mut text, cluster) = match self {
            Self::Aks => (String::new(), format!("---\n{example}")),
            Self::Class => (flavor("clusterclass-aks")?, flavor("cluster-template-aks-topology")?),
            Self::Export => {
                ("apiVersion: v1\nkind: List\nitems:\n".to_owned(), exported(&example)?)
            }
            Self::SelfManaged => (String::new(), flavor("cluster-template")?),
        };
        text.extend((0..clusters).map(|number| cluster.replace(NAME, &format!("{NAME}{number}"))));
        Ok(text)
    }
}

fn flavor(name: &str) -> Result<String> {
    let guid = "11111111-1111-1111-1111-111111111111";
    let variables = [
        ("CLUSTER_NAME", NAME),
        ("CLUSTER_IDENTITY_NAME", NAME),
        ("KUBERNETES_VERSION", "v1.33.2"),
        ("CONTROL_PLANE_MACHINE_COUNT", "3"),
        ("WORKER_MACHINE_COUNT", "2"),
        ("AZURE_LOCATION", "westeurope"),
        ("AZURE_CONTROL_PLANE_MACHINE_TYPE", "Standard_D2s_v5"),
        ("AZURE_NODE_MACHINE_TYPE", "Standard_D2s_v5"),
        ("AZURE_SUBSCRIPTION_ID", guid),
        ("AZURE_TENANT_ID", guid),
        ("AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY", guid),
    ];
    let variables = BTreeMap::from(variables.map(|(name, value)| (name.into(), value.into())));
    let template = fs::read_to_string(root().join(format!("manifests/flavors/{name}.yaml")))?;
    Ok(format!("---\n{}", manifest::fill(&template, &variables)?))
}

/// The items of a List, with what an API server adds to each.
fn exported(manifests: &str) -> Result<String> {
    fn fields(value: &Value) -> Value {
        let all = value.as_object().into_iter().flatten();
        Value::Object(all.map(|(name, field)| (format!("f:{name}"), fields(field))).collect())
    }
    let time = "2026-01-01T00:00:00Z";
    let mut objects = manifest::parse(manifests)?;
    for object in &mut objects {
        let conditions = ["Ready", "Available", "Paused", "Deleting"].map(|name| {
            json!({"type": name, "status": "True", "reason": name, "message": "", "lastTransitionTime": time})
        });
        object["status"] = json!({"conditions": conditions, "observedGeneration": 1});
        let managed = json!({"manager": "kubectl", "operation": "Apply", "time": time, "fieldsV1": fields(object)});
        let metadata = &mut object["metadata"];
        (metadata["managedFields"], metadata["creationTimestamp"]) =
            (json!([managed]), time.into());
        (metadata["namespace"], metadata["resourceVersion"]) = ("default".into(), "1234".into());
    }
    Ok(serde_saphyr::to_string(&objects)?)
}
