//! One scenario's share of a bed.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use capaso_bed::{Bed, Controller, ControllerOptions, Kubelet, Objects, Options};
use serde_json::{Value, json};
use simulated_azure::{Azure, Call};

use crate::installed::{Installed, bare, controller};
use crate::namespace::Namespace;
use crate::{OrFail, shared, text};

/// How a [`World`] differs from the usual one.
#[derive(Clone, Default)]
pub struct Setup {
    /// A name for the first namespace, for manifests that have one written in.
    pub namespace: Option<String>,
    /// A subscription's GUID, for manifests that depend on one. Other worlds may then share it.
    pub subscription: Option<String>,
    /// Namespaces beyond the first, which capaso watches too. See [`World::namespace_at`].
    pub extra_namespaces: usize,
    /// More flags for `capaso run`, in which the world's variables are filled.
    pub flags: Vec<String>,
    /// More environment for `capaso run`.
    pub env: Vec<(String, String)>,
    /// Leaves capaso stopped until [`World::restart_controller`].
    pub stopped: bool,
    /// Starts a bed for this world alone.
    pub own_bed: Option<Options>,
    /// Starts a bed for this world alone, on which Deployments run.
    pub installed: Option<Installed>,
}

/// A namespace, a subscription, a client ID and a capaso, all of which no other scenario has.
///
/// It dereferences to its first [`Namespace`], which has the methods for objects.
///
/// Manifests may use these variables, and those of [`set`](Self::set):
///
/// | Variable | Value |
/// |---|---|
/// | `NAMESPACE` | The one that the manifest is applied to |
/// | `NAMESPACE_0`, `NAMESPACE_1`, … | The world's namespaces |
/// | `CLUSTER_NAME`, `CLUSTER_IDENTITY_NAME` | `aks`, `identity` |
/// | `AZURE_SUBSCRIPTION_ID`, `AZURE_TENANT_ID` | The world's own |
/// | `AZURE_CLIENT_ID`, `AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY` | The world's own, both the same |
/// | `AZURE_LOCATION`, `AZURE_NODE_MACHINE_TYPE` | `westus2`, `Standard_D2s_v3` |
/// | `KUBERNETES_VERSION` | `v1.33.5` |
pub struct World {
    pub(crate) context: Arc<Context>,
    namespaces: Vec<Namespace>,
}

/// What a world's namespaces have in common.
pub(crate) struct Context {
    pub(crate) controller: Arc<Controller>,
    pub(crate) kubelet: Option<Kubelet>,
    pub(crate) objects: Objects,
    pub(crate) namespaces: Vec<String>,
    pub(crate) subscription: String,
    pub(crate) variables: Mutex<BTreeMap<String, String>>,
    pub(crate) bed: Arc<Bed>,
    options: ControllerOptions,
    is_bed_shared: bool,
}

impl World {
    /// A world on the shared bed, with capaso ready.
    pub async fn start() -> Self {
        Self::with(Setup::default()).await
    }

    /// For a scenario that restarts ASO, changes its settings or changes CRDs.
    pub async fn own_bed(options: Options) -> Self {
        Self::with(Setup { own_bed: Some(options), ..Setup::default() }).await
    }

    pub async fn with(setup: Setup) -> Self {
        let stopped = setup.stopped || setup.installed.is_some();
        let world = Self::of(Context::new(setup).await.or_fail());
        if !stopped {
            world.restart_controller().await;
        }
        world
    }

    /// The same namespaces, subscription and variables in a second management cluster, which
    /// scenarios share, with a capaso of its own.
    pub async fn twin(&self) -> Self {
        self.twin_on(shared::second_bed().await.or_fail()).await
    }

    /// As [`twin`](Self::twin), on a bed from [`start_bed_beside`](crate::start_bed_beside).
    pub async fn twin_on(&self, bed: Arc<Bed>) -> Self {
        let world = Self::of(self.context.twin(bed, None).await.or_fail());
        world.restart_controller().await;
        world
    }

    /// As [`twin`](Self::twin), on a new bed whose Deployments run.
    pub async fn twin_with(&self, installed: Installed) -> Self {
        let first = self.context.bed.clone();
        let bed = shared::RUNTIME.spawn(async move { first.beside(bare()).await }).await.or_fail();
        Self::of(self.context.twin(Arc::new(bed.or_fail()), Some(installed)).await.or_fail())
    }

    fn of(context: Context) -> Self {
        let context = Arc::new(context);
        let namespaces = context.namespaces.iter().map(|name| Namespace::new(&context, name));
        Self { namespaces: namespaces.collect(), context }
    }

    /// Any namespace that exists.
    pub fn namespace_named(&self, name: &str) -> Namespace {
        Namespace::new(&self.context, name)
    }

    /// The world's namespace with this index, from 0.
    pub fn namespace_at(&self, index: usize) -> &Namespace {
        &self.namespaces[index]
    }

    /// Creates a namespace that capaso does not watch. It is named `<first namespace>-<suffix>`.
    pub async fn unwatched_namespace(&self, suffix: &str) -> Namespace {
        let name = format!("{}-{suffix}", self.namespace());
        create_namespace(&self.context.objects, &name).await.or_fail();
        Namespace::new(&self.context, &name)
    }

    /// Sets a variable for the manifests that are applied from now on.
    pub fn set(&self, name: &str, value: &str) {
        self.context.variables.lock().unwrap().insert(name.to_owned(), value.to_owned());
    }

    pub fn variable(&self, name: &str) -> String {
        self.fill(&format!("${{{name}}}"))
    }

    pub fn bed(&self) -> &Bed {
        &self.context.bed
    }

    /// All of Azure. Other scenarios use it too, so keep to [`subscription`](Self::subscription).
    pub fn azure(&self) -> &Azure {
        self.context.bed.cloud.azure()
    }

    /// The ARM ID of the world's subscription, `/subscriptions/<id>`.
    pub fn subscription(&self) -> &str {
        &self.context.subscription
    }

    /// The ARM ID of a resource group in the world's subscription.
    pub fn group_id(&self, group: &str) -> String {
        format!("{}/resourceGroups/{group}", self.subscription())
    }

    /// The ARM ID of an AKS cluster in the world's subscription.
    pub fn aks_id(&self, group: &str, name: &str) -> String {
        let group = self.group_id(group);
        format!("{group}/providers/Microsoft.ContainerService/managedClusters/{name}")
    }

    /// What is in the world's subscription, by ARM ID.
    pub fn resources(&self) -> BTreeMap<String, Value> {
        self.azure().resources(self.subscription())
    }

    /// The calls to Azure about the world's subscription, oldest first.
    pub fn journal(&self) -> Vec<Call> {
        self.azure().journal(self.subscription())
    }

    /// Cuts off or restores the API servers of all the world's workload clusters.
    pub fn set_workload_reachable(&self, reachable: bool) {
        self.bed().workload.set_reachable(self.subscription(), reachable);
    }

    /// For its log, its metrics, and to stop or kill it.
    pub fn controller(&self) -> &Controller {
        &self.context.controller
    }

    /// Kills capaso if it runs, starts it again, and waits until its caches have synced.
    pub async fn restart_controller(&self) {
        self.controller().restart().await.or_fail();
    }

    /// Runs `kubectl` as the administrator in the first namespace, and returns what it printed.
    pub async fn kubectl(&self, arguments: &[&str]) -> String {
        succeeded(self.try_kubectl(arguments).await)
    }

    pub async fn try_kubectl(&self, arguments: &[&str]) -> Output {
        let mut kubectl = self.bed().management.server().kubectl();
        kubectl.args(["--namespace", self.namespace()]).args(arguments);
        run(kubectl).await
    }

    /// Runs a `clusterctl` command in the first namespace, and returns what it printed.
    pub async fn clusterctl(&self, arguments: &[&str]) -> String {
        let mut clusterctl = self.bed().management.clusterctl().or_fail();
        clusterctl.args(arguments).args(["--namespace", self.namespace()]);
        succeeded(run(clusterctl).await)
    }

    /// The Nodes that `kubectl` lists with this kubeconfig text, or what it says instead.
    pub async fn nodes(&self, kubeconfig: &str) -> Result<Vec<Value>, String> {
        let file = tempfile::NamedTempFile::new().or_fail();
        std::fs::write(&file, kubeconfig).or_fail();
        let mut kubectl = self.bed().management.server().kubectl();
        kubectl.env("KUBECONFIG", file.path());
        // A raw request spares the discovery that `get nodes` begins with.
        kubectl.args(["get", "--raw", "/api/v1/nodes"]);
        let output = run(kubectl).await;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        let mut list: Value = serde_json::from_slice(&output.stdout).or_fail();
        Ok(serde_json::from_value(list["items"].take()).or_fail())
    }
}

impl Deref for World {
    type Target = Namespace;

    fn deref(&self) -> &Namespace {
        &self.namespaces[0]
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let Context { controller, bed, namespaces, is_bed_shared, .. } = &*self.context;
        if std::thread::panicking() {
            eprintln!("capaso's log is {}", controller.log().display());
            if let Err(error) = self.context.leave_evidence() {
                eprintln!("No archive was written: {error:#}");
            }
        }
        controller.kill();
        if *is_bed_shared {
            shared::RUNTIME.spawn(pause_clusters(bed.clone(), namespaces.clone()));
        }
    }
}

impl Context {
    async fn new(setup: Setup) -> Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let own_bed = setup.own_bed.or(setup.installed.as_ref().map(|_| bare()));
        let is_bed_shared = own_bed.is_none();
        let bed = match own_bed {
            Some(options) => shared::start(options).await?,
            None => shared::bed().await?,
        };
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let objects = bed.management.server().objects()?;
        let mut namespaces = vec![setup.namespace.unwrap_or_else(|| format!("world-{number}"))];
        namespaces.extend((1..=setup.extra_namespaces).map(|n| format!("world-{number}-{n}")));
        for namespace in &namespaces {
            create_namespace(&objects, namespace).await?;
        }

        let mut variables = variables(number, &namespaces);
        variables.extend(setup.subscription.map(|id| ("AZURE_SUBSCRIPTION_ID".to_owned(), id)));
        let flags = setup.flags.iter().map(|flag| capaso_bed::manifest::fill(flag, &variables));
        let options = ControllerOptions {
            binary: None,
            namespaces: namespaces.clone(),
            flags: flags.collect::<Result<_>>()?,
            env: setup.env,
        };
        let (controller, kubelet) = controller(&bed, &options, setup.installed).await?;
        Ok(Self {
            controller,
            kubelet,
            options,
            objects,
            namespaces,
            subscription: format!("/subscriptions/{}", variables["AZURE_SUBSCRIPTION_ID"]),
            variables: Mutex::new(variables),
            bed,
            is_bed_shared,
        })
    }

    async fn twin(&self, bed: Arc<Bed>, installed: Option<Installed>) -> Result<Self> {
        let objects = bed.management.server().objects()?;
        for namespace in &self.namespaces {
            create_namespace(&objects, namespace).await?;
        }
        let (options, variables) = (self.options.clone(), self.variables.lock().unwrap().clone());
        let (controller, kubelet) = controller(&bed, &options, installed).await?;
        Ok(Self {
            controller,
            kubelet,
            options,
            objects,
            namespaces: self.namespaces.clone(),
            subscription: self.subscription.clone(),
            variables: Mutex::new(variables),
            bed,
            is_bed_shared: true,
        })
    }
}

fn variables(world: u32, namespaces: &[String]) -> BTreeMap<String, String> {
    let uuid = |purpose: u32| format!("{purpose:08}-0000-4000-8000-{world:012}");
    let fixed = [
        ("CLUSTER_NAME", "aks".to_owned()),
        ("CLUSTER_IDENTITY_NAME", "identity".to_owned()),
        ("AZURE_SUBSCRIPTION_ID", uuid(1)),
        ("AZURE_TENANT_ID", uuid(2)),
        ("AZURE_CLIENT_ID", uuid(3)),
        ("AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY", uuid(3)),
        ("AZURE_LOCATION", "westus2".to_owned()),
        ("AZURE_NODE_MACHINE_TYPE", "Standard_D2s_v3".to_owned()),
        ("KUBERNETES_VERSION", "v1.33.5".to_owned()),
    ];
    let numbered = (0..).zip(namespaces).map(|(n, name)| (format!("NAMESPACE_{n}"), name.clone()));
    fixed.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(numbered).collect()
}

async fn create_namespace(objects: &Objects, name: &str) -> Result<Value> {
    objects
        .create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}))
        .await
}

/// Keeps Cluster API from spending time on a finished scenario. Deleting would cost far more.
async fn pause_clusters(bed: Arc<Bed>, namespaces: Vec<String>) -> Result<()> {
    let objects = bed.management.server().objects()?;
    for namespace in &namespaces {
        for cluster in objects.list("Cluster", namespace).await? {
            let name = text(&cluster["metadata"]["name"]);
            objects.patch("Cluster", namespace, name, &json!({"spec": {"paused": true}})).await?;
        }
    }
    Ok(())
}

pub(crate) async fn run(command: Command) -> Output {
    let mut command = tokio::process::Command::from(command);
    let output = command.stdin(std::process::Stdio::null()).kill_on_drop(true).output();
    // A command may hold several waits.
    match tokio::time::timeout(crate::wait::timeout() * 3, output).await {
        Ok(output) => output.or_fail(),
        Err(_) => panic!("{:?} did not end", command.as_std()),
    }
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
