//! The real kubeadm, against an API server that is as closed as AKS's. No simulated Node comes
//! here: the scenario does what the kubelet would, with nothing but what kubeadm left on its disk.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_bed::{Joinable, NodeDisk, Objects, Refusal, manifest, network};
use capaso_scenarios::{AZURE_MACHINE, CONTROL_PLANE, World, text};
use serde_json::{Value, json};

use super::{
    Boot, LONG_AGO, WORKERS, drain_and_delete, expire, flavor, labels, machine_of, name,
    seed_load_balancer, token_secret, variant,
};

/// The HTTP status of a refusal, or 200.
fn status<T>(answer: anyhow::Result<T>) -> u16 {
    answer.map_or_else(|error| error.downcast_ref::<Refusal>().unwrap().code, |_| 200)
}

/// The names of what capaso has written into the cluster.
async fn added(admin: &Objects) -> Vec<String> {
    let mut names = Vec::new();
    for kind in ["ConfigMap", "Secret", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"]
    {
        let mut all = admin.list(kind, "").await.unwrap();
        all.retain(|it| it["metadata"]["managedFields"][0]["manager"] == "capaso");
        names.extend(all.iter().map(|it| format!("{kind} {}", name(it))));
    }
    names
}

fn yaml(disk: &NodeDisk, path: &str) -> Value {
    manifest::parse(&disk.read(path).unwrap()).unwrap().remove(0)
}

/// Writes a machine's files and runs the phases of `kubeadm join` that come before the kubelet.
async fn run_kubeadm(cluster: &Joinable, boot: &Boot) -> anyhow::Result<NodeDisk> {
    let disk = cluster.disk()?;
    boot.files.iter().try_for_each(|(path, content)| disk.write(path, content))?;
    // The checks are of the host: its kernel, its container runtime and its kubelet.
    for phase in [&["preflight", "--ignore-preflight-errors=all"][..], &["kubelet-start"]] {
        let printed =
            disk.kubeadm(&[&["join", "phase"], phase, &["--config", boot.config]].concat()).await?;
        anyhow::ensure!(!printed.contains("error unmarshaling"), "{printed}");
    }
    Ok(disk)
}

/// Goes from a VM's bootstrap data to its Node, and returns a client with its token.
async fn join(world: &World, cluster: &Joinable, boot: &Boot, machine: &str) -> Objects {
    let disk = world.within("kubeadm", run_kubeadm(cluster, boot)).await.unwrap();
    let kubelet = yaml(&disk, "/var/lib/kubelet/config.yaml");
    assert_eq!(kubelet["clusterDNS"], json!(["192.168.0.53"]));
    assert_eq!(kubelet["authentication"]["anonymous"]["enabled"], false);
    let flags = disk.read("/var/lib/kubelet/kubeadm-flags.env").unwrap();
    for flag in ["--cloud-provider=external".to_owned(), format!("--node-labels={}", labels(&[]))] {
        assert!(flags.split([' ', '"']).any(|it| it == flag), "{flags}");
    }
    assert!(flags.contains(&format!("--hostname-override={machine}")), "{flags}");

    let user = yaml(&disk, "/etc/kubernetes/bootstrap-kubelet.conf")["users"][0]["user"].take();
    assert_eq!(user, json!({"token": boot.token()}));
    let token = cluster.objects_as(user).await.unwrap();
    let pairs = labels(&[]);
    let pairs: Value = pairs.split(',').filter_map(|it| it.split_once('=')).collect();
    let metadata = json!({"name": machine, "labels": pairs});
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata});
    let own_secret = token_secret(&boot.token());
    let attempts = [
        status(token.get("Secret", "kube-system", &own_secret).await),
        status(token.list("Secret", "").await),
        status(token.list("Pod", "").await),
        status(token.list("Node", "").await),
        status(token.list("ConfigMap", "kube-system").await),
        status(token.create(&node).await),
    ];
    assert_eq!(attempts, [403; 6]);

    let user = world.within("a certificate", cluster.certificate(&token, machine)).await.unwrap();
    let kubelet = cluster.objects_as(user).await.unwrap();
    let mut promoted = node.clone();
    promoted["metadata"]["labels"]["node-role.kubernetes.io/control-plane"] = "".into();
    assert_eq!(status(kubelet.create(&promoted).await), 403);
    kubelet.create(&node).await.unwrap();
    world.within("a renewal", cluster.certificate(&kubelet, machine)).await.unwrap();

    // The cloud provider's part.
    let spec = json!({"providerID": world.get(AZURE_MACHINE, machine).await["spec"]["providerID"]});
    let admin = cluster.server().objects().unwrap();
    admin.patch("Node", "", machine, &json!({"spec": spec})).await.unwrap();
    world.until("Machine", machine, |it| it["status"]["phase"] == "Running").await;
    token
}

#[tokio::test]
async fn kubeadm_joins_with_a_token_that_can_do_nothing_else() {
    let world = World::start().await;
    if !network::is_isolated() {
        return eprintln!("skipped: kubeadm runs only in a network namespace, and there is none");
    }
    let authority = world.bed().workload.server().authority().clone();
    let cluster = Joinable::start(authority, "hcp.westus2.azmk8s.io").await.unwrap();
    let admin = cluster.server().objects().unwrap();
    let mut kubeconfig = world.kubeconfig_secret("aks");
    kubeconfig["stringData"]["value"] =
        std::fs::read_to_string(cluster.server().kubeconfig()).unwrap().into();
    world.apply_all(&[kubeconfig]).await;

    world.set("KUBERNETES_VERSION", "v1.34.1");
    let (aks, workers) = flavor(&world);
    aks.spec(json!({"dnsServiceIP": "192.168.0.53"})).apply(&world).await;
    world.until_ready(CONTROL_PLANE, "aks").await;
    seed_load_balancer(&world);
    world.settle().await;
    assert_eq!(added(&admin).await, [""; 0], "a cluster without such machines gets nothing");

    // The second has the other format, and kubeadm's older API.
    let named = json!({"nodeRegistration": {"name": "@@HOSTNAME@@"}});
    let skew = json!({"machineset.cluster.x-k8s.io/skip-preflight-checks": "All"});
    let older = json!({"template": {"spec": {"version": "v1.30.9"}}});
    variant(&workers, "old", json!({"format": "ignition", "joinConfiguration": named}), json!({}))
        .edit("MachineDeployment", json!({"metadata": {"annotations": skew}, "spec": older}))
        .apply(&world)
        .await;
    workers.apply(&world).await;
    let (machine, old) = (machine_of(&world, WORKERS).await, machine_of(&world, "old").await);
    for name in [&machine, &old] {
        world.until(AZURE_MACHINE, name, |it| it["spec"]["providerID"].is_string()).await;
    }
    assert_eq!(added(&admin).await.len(), 9);

    // What Cluster API wrote does not work here.
    let mut unedited = Boot::from(&world.secret(&machine, "value").await, &machine);
    let mut impatient = unedited.join_configuration();
    impatient["timeouts"] = json!({"discovery": "8s"});
    unedited.files.insert(unedited.config.to_owned(), impatient.to_string());
    let error = run_kubeadm(&cluster, &unedited).await.err().unwrap().to_string();
    assert!(error.contains("cluster-info") && error.contains("Unauthorized"), "{error}");

    // Until a machine has joined, Cluster API keeps its token alive.
    let boot = Boot::of(&world, &machine);
    expire(&world, &admin, &boot.token(), &machine).await;
    let (secret, past) = (token_secret(&boot.token()), BASE64_STANDARD.encode(LONG_AGO));
    let is_extended = |it: &Value| name(it) == secret && text(&it["data"]["expiration"]) != past;
    let extended =
        admin.until("Secret", "kube-system", |all| all.iter().any(is_extended).then_some(()));
    world.within("the token's extension", extended).await.unwrap();
    let token = join(&world, &cluster, &boot, &machine).await;

    // On Flatcar a command of the user's fills in the name.
    let mut ignited = Boot::of(&world, &old);
    assert_eq!(ignited.join_configuration()["apiVersion"], "kubeadm.k8s.io/v1beta3");
    ignited.files.values_mut().for_each(|it| *it = it.replace("@@HOSTNAME@@", &old));
    join(&world, &cluster, &ignited, &old).await;

    expire(&world, &admin, &boot.token(), &machine).await;
    let refused = async {
        // The API server remembers a good token for some seconds.
        while status(token.get("Node", "", &machine).await) != 401 {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    };
    world.within("the token's end", refused).await;

    drain_and_delete(&world, &admin, &machine).await;
}
