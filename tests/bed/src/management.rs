//! A management cluster: an API server, its garbage collector, Cluster API and ASO.
//!
//! Cluster API is its core and its kubeadm bootstrap provider. A ClusterClass must name a bootstrap
//! template even for AKS, and CAPZ's name kubeadm's at a version that only its manager converts.
//! [`Options::machines`] adds the kubeadm control plane provider.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::api_server::{ApiServer, ApiServerOptions};
use crate::aso_kinds::{self, ASO_KINDS, MACHINE_KINDS};
use crate::cloud::Cloud;
use crate::controller::{NAMESPACE, SERVICE_ACCOUNT};
use crate::crd::{Webhooks, movable, under_contract};
use crate::network::{free_port, is_listening, is_ready};
use crate::process::{Process, go_server};
use crate::{lock, manifest, repository, tools};

/// What a management cluster holds. The default is all that AKS needs.
#[derive(Clone)]
pub struct Options {
    /// `None` leaves out ASO and its CRDs, and does not build it.
    pub aso: Option<AsoOptions>,
    /// Whether to add what VMs need: [`MACHINE_KINDS`] and the kubeadm control plane provider.
    pub machines: bool,
    /// Whether to install capaso's CRDs, admission policies and roles from this checkout.
    pub install_capaso: bool,
    /// More CRDs, installed in time for the garbage collector to know them.
    pub crds: Vec<Value>,
    pub api_server: ApiServerOptions,
}

#[derive(Clone, Debug, Default)]
pub struct AsoOptions {
    /// More environment, such as `AZURE_SYNC_PERIOD` or a sovereign cloud's endpoints.
    pub env: Vec<(String, String)>,
    /// Kinds to leave out until [`Management::add_aso_kind`].
    pub without: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            aso: Some(AsoOptions::default()),
            machines: false,
            install_capaso: true,
            crds: Vec::new(),
            api_server: ApiServerOptions::default(),
        }
    }
}

impl Options {
    /// The default, with [`machines`](Self::machines).
    pub fn with_machines() -> Self {
        Self { machines: true, ..Self::default() }
    }

    /// Builds or installs all that a bed with these options needs to start. It blocks.
    pub fn fetch_tools(&self) -> Result<()> {
        tools::kubernetes()?;
        tools::etcd()?;
        tools::cluster_api()?;
        tools::cluster_api_crds()?;
        tools::cluster_api_webhooks()?;
        tools::kubeadm_bootstrap()?;
        tools::kubeadm_bootstrap_crds()?;
        tools::kubeadm_bootstrap_webhooks()?;
        if self.machines {
            tools::kubeadm_control_plane()?;
            tools::kubeadm_control_plane_crds()?;
            tools::kubeadm_control_plane_webhooks()?;
        }
        if self.aso.is_some() {
            tools::aso()?;
            tools::aso_crds()?;
        }
        Ok(())
    }
}

/// A running management cluster. capaso itself is a [`Controller`](crate::Controller).
pub struct Management {
    aso: Option<Aso>,
    cluster_api: Process,
    kubeadm: Process,
    control_plane: Option<Process>,
    collector: Mutex<Option<Process>>,
    server: ApiServer,
}

struct Aso {
    process: Mutex<Option<Process>>,
    webhooks: Webhooks,
    env: Vec<(String, String)>,
}

impl Management {
    /// Returns once the CRDs are served and every webhook answers.
    pub async fn start(cloud: &Cloud, options: Options) -> Result<Self> {
        let mut aso_crds = Vec::new();
        if let Some(aso) = &options.aso {
            aso.without.iter().try_for_each(|kind| aso_kinds::crd_name(kind).map(drop))?;
            let kinds = ASO_KINDS.iter().chain(MACHINE_KINDS.iter().filter(|_| options.machines));
            let kinds = kinds.filter(|(kind, _)| !aso.without.iter().any(|k| k == kind));
            aso_crds.extend(kinds.map(|(_, crd)| *crd));
        }
        let Options { machines, install_capaso, .. } = options;
        let (server, manifests) = tokio::try_join!(
            ApiServer::start_as("management", options.api_server),
            tools::fetch(move || Manifests::read(&aso_crds, machines, install_capaso)),
        )?;

        let core = Webhooks::new(free_port()?, server.authority());
        let kubeadm = Webhooks::new(free_port()?, server.authority());
        let control_plane = Webhooks::new(free_port()?, server.authority());
        let aso = Webhooks::new(free_port()?, server.authority());
        let (mut crds, others) = manifests.served_by(&core, &kubeadm, &control_plane, &aso);
        crds.extend(options.crds);
        server.install_crds(&crds).await?;
        let objects = server.objects()?;
        for object in &others {
            objects.apply(object).await?;
        }

        let aso = options.aso.map(|options| Aso {
            process: Mutex::default(),
            webhooks: aso,
            env: [cloud.env(), options.env].concat(),
        });
        let start_aso = async {
            match &aso {
                Some(aso) => aso.start(&server).await,
                None => Ok(()),
            }
        };
        let start_control_plane = async {
            let start = start_manager(&KUBEADM_CONTROL_PLANE, &server, control_plane.port, cloud);
            if machines { start.await.map(Some) } else { Ok(None) }
        };
        let (cluster_api, kubeadm, control_plane, collector, ()) = tokio::try_join!(
            start_manager(&CORE, &server, core.port, cloud),
            start_manager(&KUBEADM_BOOTSTRAP, &server, kubeadm.port, cloud),
            start_control_plane,
            start_collector(&server),
            start_aso,
        )?;
        let collector = Mutex::new(Some(collector));
        Ok(Self { aso, cluster_api, kubeadm, control_plane, collector, server })
    }

    /// capaso's namespace, ServiceAccount, roles and admission policies, from this checkout.
    pub fn capaso_objects() -> Result<Vec<Value>> {
        let mut objects = vec![
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}),
            json!({"apiVersion": "v1", "kind": "ServiceAccount",
                   "metadata": {"name": SERVICE_ACCOUNT, "namespace": NAMESPACE}}),
        ];
        for path in ["manifests/rbac.yaml", "manifests/policies"] {
            objects.extend(manifest::read(&repository().join(path))?);
        }
        Ok(objects)
    }

    pub fn server(&self) -> &ApiServer {
        &self.server
    }

    /// `clusterctl` for this cluster, kept off the network; add its arguments. It blocks while the
    /// program is built.
    pub fn clusterctl(&self) -> Result<Command> {
        let home = self.server.folder();
        let mut command = Command::new(tools::clusterctl()?);
        command.env_clear().env("HOME", home).env("XDG_CONFIG_HOME", home);
        command.env("KUBECONFIG", self.server.kubeconfig());
        command.env("CLUSTERCTL_DISABLE_VERSIONCHECK", "true");
        Ok(command)
    }

    /// Installs a kind that [`AsoOptions::without`] left out, and restarts what must learn of it.
    pub async fn add_aso_kind(&self, kind: &str) -> Result<()> {
        let (aso, name) = (self.aso()?, aso_kinds::crd_name(kind)?);
        let crd = tools::fetch(move || aso_kinds::crd(name)).await?;
        self.server.install_crds(&[aso_crd(crd, &aso.webhooks)]).await?;
        aso.start(&self.server).await?;
        // By itself the garbage collector looks for new kinds only twice a minute.
        let collector = start_collector(&self.server).await?;
        *lock(&self.collector) = Some(collector);
        Ok(())
    }

    /// Kills ASO. Its webhooks, conversion too, fail until [`restart_aso`](Self::restart_aso).
    pub fn stop_aso(&self) -> Result<()> {
        lock(&self.aso()?.process).take();
        Ok(())
    }

    /// Kills ASO if it runs, and starts it again. It then reconciles every object.
    pub async fn restart_aso(&self) -> Result<()> {
        self.aso()?.start(&self.server).await
    }

    /// Fails if one of the processes has ended by itself.
    pub fn check(&self) -> Result<()> {
        self.server.check()?;
        self.cluster_api.check()?;
        self.kubeadm.check()?;
        self.control_plane.iter().try_for_each(Process::check)?;
        let mut others = self.aso.iter().map(|aso| &aso.process).chain([&self.collector]);
        others.try_for_each(|process| lock(process).as_ref().map_or(Ok(()), Process::check))
    }

    fn aso(&self) -> Result<&Aso> {
        self.aso.as_ref().context("this management cluster was started without ASO")
    }
}

/// All that is installed, as its providers publish it.
#[derive(Default)]
struct Manifests {
    core_crds: Vec<Value>,
    core_webhooks: Vec<Value>,
    kubeadm_crds: Vec<Value>,
    kubeadm_webhooks: Vec<Value>,
    control_plane_crds: Vec<Value>,
    control_plane_webhooks: Vec<Value>,
    aso_crds: Vec<Value>,
    aso_webhooks: Vec<Value>,
    capaso_crds: Vec<Value>,
    capaso: Vec<Value>,
}

impl Manifests {
    fn read(aso_crds: &[&str], machines: bool, install_capaso: bool) -> Result<Self> {
        let mut all = Self {
            core_crds: tools::cluster_api_crds()?,
            core_webhooks: tools::cluster_api_webhooks()?,
            kubeadm_crds: tools::kubeadm_bootstrap_crds()?,
            kubeadm_webhooks: tools::kubeadm_bootstrap_webhooks()?,
            ..Self::default()
        };
        if machines {
            all.control_plane_crds = tools::kubeadm_control_plane_crds()?;
            all.control_plane_webhooks = tools::kubeadm_control_plane_webhooks()?;
        }
        for name in aso_crds {
            all.aso_crds.push(aso_kinds::crd(name)?);
        }
        if !aso_crds.is_empty() {
            all.aso_webhooks = tools::aso_webhooks()?;
        }
        if install_capaso {
            all.capaso_crds = manifest::read(&repository().join("crds"))?;
            all.capaso = Management::capaso_objects()?;
        }
        Ok(all)
    }

    /// The CRDs and the other objects, with their webhooks on loopback.
    fn served_by(
        self,
        core: &Webhooks,
        kubeadm: &Webhooks,
        control_plane: &Webhooks,
        aso: &Webhooks,
    ) -> (Vec<Value>, Vec<Value>) {
        let mut crds: Vec<_> = self.aso_crds.into_iter().map(|crd| aso_crd(crd, aso)).collect();
        crds.extend(self.core_crds.into_iter().map(|crd| movable(core.converting(crd))));
        let bootstrap = self.kubeadm_crds.into_iter().map(under_contract);
        crds.extend(bootstrap.map(|crd| movable(kubeadm.converting(crd))));
        let control_planes = self.control_plane_crds.into_iter().map(under_contract);
        crds.extend(control_planes.map(|crd| movable(control_plane.converting(crd))));
        crds.extend(self.capaso_crds.into_iter().map(movable));

        let is_installed = |name: &str| aso_kinds::all().any(|(_, crd)| *crd == name);
        let mut others = self.capaso;
        others.extend(self.core_webhooks.into_iter().map(|c| core.admitting("capi", c, |_| true)));
        let bootstrap = self.kubeadm_webhooks.into_iter();
        others.extend(bootstrap.map(|c| kubeadm.admitting("kubeadm", c, |_| true)));
        let control_planes = self.control_plane_webhooks.into_iter();
        others
            .extend(control_planes.map(|c| control_plane.admitting("control-plane", c, |_| true)));
        others.extend(self.aso_webhooks.into_iter().map(|c| aso.admitting("aso", c, is_installed)));
        (crds, others)
    }
}

fn aso_crd(crd: Value, webhooks: &Webhooks) -> Value {
    let mut crd = movable(webhooks.converting(crd));
    // ASO serves only the CRDs that carry this label.
    crd["metadata"]["labels"]["app.kubernetes.io/name"] = json!("azure-service-operator");
    crd
}

impl Aso {
    async fn start(&self, server: &ApiServer) -> Result<()> {
        lock(&self.process).take();
        let port = self.webhooks.port;
        let mut command = go_server(&tools::fetch(tools::aso).await?);
        command.env("KUBECONFIG", server.kubeconfig()).env("POD_NAMESPACE", NAMESPACE);
        command.envs(self.env.clone());
        command.args(["--crd-management=none", &format!("--webhook-port={port}"), "--v=2"]);
        // The API server's certificate is for the same address.
        command.arg("--webhook-cert-dir").arg(server.folder());
        let process = Process::spawn(&mut command, &log(server, "aso"))?;
        // Its `/readyz` answers before the webhooks do.
        process.until_ready(|| is_listening(port)).await?;
        *lock(&self.process) = Some(process);
        Ok(())
    }
}

/// One of Cluster API's programs.
struct Manager {
    name: &'static str,
    program: fn() -> Result<PathBuf>,
    gates: &'static str,
}

const CORE: Manager = Manager {
    name: "cluster-api",
    program: tools::cluster_api,
    gates: "ClusterTopology=true,RuntimeSDK=true,ReconcilerRateLimiting=false",
};
const KUBEADM_BOOTSTRAP: Manager = Manager {
    name: "kubeadm-bootstrap",
    program: tools::kubeadm_bootstrap,
    gates: "KubeadmBootstrapFormatIgnition=true",
};
const KUBEADM_CONTROL_PLANE: Manager = Manager {
    name: "kubeadm-control-plane",
    program: tools::kubeadm_control_plane,
    gates: "ClusterTopology=true,ReconcilerRateLimiting=false",
};

async fn start_manager(
    manager: &Manager,
    server: &ApiServer,
    port: u16,
    cloud: &Cloud,
) -> Result<Process> {
    let health = free_port()?;
    let mut command = go_server(&tools::fetch(manager.program).await?);
    // The proxy refuses a workload cluster that is not on loopback.
    command.envs(cloud.env()).arg("--kubeconfig").arg(server.kubeconfig());
    command.arg("--webhook-cert-dir").arg(server.folder()).args([
        &format!("--webhook-port={port}"),
        &format!("--health-addr=127.0.0.1:{health}"),
        "--diagnostics-address=0",
        &format!("--feature-gates={}", manager.gates),
        "--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields",
    ]);
    let process = Process::spawn(&mut command, &log(server, manager.name))?;
    process.until_ready(|| is_ready(health)).await?;
    Ok(process)
}

/// kube-controller-manager, with only what deletion needs.
async fn start_collector(server: &ApiServer) -> Result<Process> {
    let mut command = go_server(&tools::fetch(tools::kubernetes).await?.controller_manager);
    command.arg("--kubeconfig").arg(server.kubeconfig()).args([
        "--controllers=garbage-collector-controller,namespace-controller",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=200",
        "--kube-api-burst=400",
    ]);
    Process::spawn(&mut command, &log(server, "kube-controller-manager"))
}

fn log(server: &ApiServer, program: &str) -> PathBuf {
    server.folder().join(format!("{program}.log"))
}
