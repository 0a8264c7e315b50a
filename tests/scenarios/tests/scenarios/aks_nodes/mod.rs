//! Machines that a user brings to AKS, with the real kubeadm bootstrap provider.

mod deployment;
mod joining;
mod pool;

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_bed::{Objects, manifest, repository};
use capaso_scenarios::{MACHINE_TEMPLATE, Manifest, SSH_KEY, World, text};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

const NODE_GROUP: &str = "MC_aks_aks_westus2";
/// The flavor's MachineDeployment and its two templates.
const WORKERS: &str = "aks-md-0";
const CONFIG_TEMPLATE: &str = "KubeadmConfigTemplate";
const LONG_AGO: &str = "2020-01-01T00:00:00Z";

/// The published flavor: the AKS cluster, and apart from it the MachineDeployment, of one machine.
fn flavor(world: &World) -> (Manifest, Manifest) {
    world.set("AZURE_SSH_PUBLIC_KEY_B64", SSH_KEY);
    world.set("WORKER_MACHINE_COUNT", "1");
    let file = repository().join("manifests/flavors/cluster-template-aks-byo-nodes.yaml");
    let objects = world.parse(&std::fs::read_to_string(file).unwrap());
    let (mut cluster, mut workers) = (Manifest::new(world), Manifest::new(world));
    (workers.objects, cluster.objects) = objects.into_iter().partition(|it| name(it) == WORKERS);
    (cluster, workers)
}

/// The MachineDeployment under another name, with patches of its KubeadmConfig and AzureMachine.
fn variant(workers: &Manifest, name: &str, config: Value, machine: Value) -> Manifest {
    let mut renamed = workers.clone();
    let objects = json!(workers.objects).to_string().replace(WORKERS, name);
    renamed.objects = serde_json::from_str(&objects).unwrap();
    renamed
        .edit(CONFIG_TEMPLATE, json!({"spec": {"template": {"spec": config}}}))
        .edit(MACHINE_TEMPLATE, json!({"spec": {"template": {"spec": machine}}}))
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// Waits for the first Machine of a MachineDeployment, and returns its name, which is its VM's too.
async fn machine_of(world: &World, deployment: &str) -> String {
    let is_its = |it: &Value| name(it).starts_with(&format!("{deployment}-"));
    let all = world.until_list("Machine", |all| all.iter().any(is_its)).await;
    name(all.iter().find(|it| is_its(it)).unwrap()).to_owned()
}

/// Makes the load balancer that AKS makes for its nodes' way out, and returns its pool's ID.
fn seed_load_balancer(world: &World) -> String {
    let id = world.network_id(NODE_GROUP, "loadBalancers/kubernetes");
    let properties = json!({"backendAddressPools": [{"name": "aksOutboundBackendPool"}]});
    world.azure().seed(&id, json!({"location": "westus2", "properties": properties}));
    format!("{id}/backendAddressPools/aksOutboundBackendPool")
}

/// The properties of the IP configurations of a VM's interface.
fn addresses(world: &World, vm: &str) -> Vec<Value> {
    let nic = world.network_id(NODE_GROUP, &format!("networkInterfaces/{vm}-nic"));
    let all = world.properties(&nic)["ipConfigurations"].take();
    all.as_array().unwrap().iter().map(|it| it["properties"].clone()).collect()
}

/// What cloud-init or Ignition would write on a machine.
struct Boot {
    files: BTreeMap<String, String>,
    /// The path of the JoinConfiguration.
    config: &'static str,
}

impl Boot {
    fn of(world: &World, vm: &str) -> Self {
        Self::from(&world.azure().bootstrap_data(&world.vm_id(NODE_GROUP, vm)).unwrap(), vm)
    }

    fn from(data: &str, host: &str) -> Self {
        let files = |list: &Value, content: fn(&Value) -> String| {
            let files = list.as_array().unwrap().iter();
            files.map(|it| (text(&it["path"]).to_owned(), content(it))).collect()
        };
        if let Ok(ignition) = serde_json::from_str::<Value>(data) {
            let files = files(&ignition["storage"]["files"], |file| {
                let escaped = text(&file["contents"]["source"]).strip_prefix("data:,").unwrap();
                percent_decode_str(escaped).decode_utf8().unwrap().into_owned()
            });
            return Self { files, config: "/etc/kubeadm.yml" };
        }
        let template = data.strip_prefix("## template: jinja\n#cloud-config\n").unwrap();
        let filled = template.replace(r#"{{ ds.meta_data["local_hostname"] }}"#, host);
        let list = &manifest::parse(&filled).unwrap()[0]["write_files"];
        let files = files(list, |file| text(&file["content"]).to_owned());
        Self { files, config: "/run/kubeadm/kubeadm-join-config.yaml" }
    }

    fn yaml(&self, path: &str) -> Value {
        manifest::parse(&self.files[path]).unwrap().remove(0)
    }

    fn join_configuration(&self) -> Value {
        self.yaml(self.config)
    }

    fn token(&self) -> String {
        let discovery = &self.join_configuration()["discovery"];
        let kubeconfig = self.yaml(text(&discovery["file"]["kubeConfigPath"]));
        text(&kubeconfig["users"][0]["user"]["token"]).to_owned()
    }

    fn kubelet_arguments(&self) -> Value {
        let list = &self.join_configuration()["nodeRegistration"]["kubeletExtraArgs"];
        list.as_array().unwrap().iter().map(|it| (text(&it["name"]), it["value"].clone())).collect()
    }
}

/// The labels that every node gets, and then `more`, as the kubelet is told them.
fn labels(more: &[&str]) -> String {
    let cluster = format!("cluster={NODE_GROUP}");
    let mut all = [&[&cluster, "mode=user", "role=agent"], more].concat();
    all.sort_unstable();
    Vec::from_iter(all.iter().map(|it| format!("kubernetes.azure.com/{it}"))).join(",")
}

fn token_secret(token: &str) -> String {
    format!("bootstrap-token-{}", token.split_once('.').unwrap().0)
}

/// Has a token's time run out, and wakes the KubeadmConfig that it was made for.
async fn expire(world: &World, workload: &Objects, token: &str, config: &str) {
    let patch = json!({"stringData": {"expiration": LONG_AGO}});
    let secret = workload.patch("Secret", "kube-system", &token_secret(token), &patch).await;
    let version = secret.unwrap()["metadata"]["resourceVersion"].take();
    // The provider has the Secret's state by a request, not from a cache.
    world.annotate("KubeadmConfig", config, "test-bed/expired", text(&version)).await;
}

/// Fails if the admin's token is in an ASO object or a VM. Returns how many bootstrap data it saw.
async fn assert_no_admin_credential(world: &World) -> usize {
    let kubeconfig = world.secret("aks-kubeconfig", "value").await;
    let token = manifest::parse(&kubeconfig).unwrap()[0]["users"][0]["user"]["token"].take();
    let objects = world.aso_objects().await;
    let sent = objects.iter().filter_map(|it| it["spec"]["osProfile"]["customData"].as_str());
    let sent = sent.map(|it| String::from_utf8(BASE64_STANDARD.decode(it).unwrap()).unwrap());
    let kept = world.resources().into_keys().filter_map(|id| world.azure().bootstrap_data(&id));
    let data: Vec<String> = sent.chain(kept).collect();
    for content in data.iter().chain([&json!(objects).to_string()]) {
        assert!(!percent_decode_str(content).decode_utf8_lossy().contains(text(&token)));
    }
    data.len()
}

/// Deletes a Machine whose Node has a pod, and sees that the VM stays until the pod has gone.
async fn drain_and_delete(world: &World, workload: &Objects, machine: &str) {
    let node = world.get("Machine", machine).await["status"]["nodeRef"]["name"].take();
    let pod_name = format!("{}-{machine}", world.namespace());
    let pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": pod_name},
        "spec": {"nodeName": node, "containers": [{"name": "app", "image": "app"}]},
    });
    workload.create(&pod).await.unwrap();
    world.delete("Machine", machine).await;

    let is_evicted =
        |it: &Value| name(it) == pod_name && it["metadata"]["deletionTimestamp"].is_string();
    let evicted = workload.until("Pod", "default", |all| all.iter().any(is_evicted).then_some(()));
    world.within("the pod's eviction", evicted).await.unwrap();
    let cordoned = workload.get("Node", "", text(&node)).await.unwrap().unwrap();
    assert_eq!(cordoned["spec"]["unschedulable"], true);
    assert!(world.names_in("virtualMachines").iter().any(|it| it == machine));

    // As the kubelet does, once the pod's containers have ended.
    workload.delete("Pod", "default", &format!("{pod_name}?gracePeriodSeconds=0")).await.unwrap();
    world.annotate("Machine", machine, "test-bed/drained", "true").await;
    world.until_gone("Machine", machine).await;
    assert_eq!(workload.get("Node", "", text(&node)).await.unwrap(), None);
    assert!(world.resources().keys().all(|id| !id.contains(machine)));
}
