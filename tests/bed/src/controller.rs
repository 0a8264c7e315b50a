//! `capaso run`, under the ServiceAccount that `manifests/` ships.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::Method;
use serde_json::{Value, json};

use crate::api_server::ApiServer;
use crate::audit::{Request, Trail};
use crate::cloud::Cloud;
use crate::folder;
use crate::lock;
use crate::management::Management;
use crate::network::{self, free_port};
use crate::objects::text;
use crate::pod::{Pod, Program};
use crate::process::{Process, last_words};

pub(crate) const NAMESPACE: &str = "capaso-system";
pub(crate) const SERVICE_ACCOUNT: &str = "capaso";
const ABSENT: &str = "capaso is not installed";

/// `CAPASO_BIN`, or else the `capaso` that was built with the same profile as this program.
pub fn capaso_binary() -> Result<PathBuf> {
    if let Some(given) = env::var_os("CAPASO_BIN") {
        return Ok(given.into());
    }
    let this = env::current_exe()?;
    // Tests are one folder down, in `deps`.
    let profile = this.ancestors().skip(1).find(|folder| !folder.ends_with("deps"));
    Ok(profile.context("this program is in no folder")?.join("capaso"))
}

#[derive(Clone, Debug, Default)]
pub struct ControllerOptions {
    /// By default [`capaso_binary`].
    pub binary: Option<PathBuf>,
    /// The namespaces to watch. None means all.
    pub namespaces: Vec<String>,
    /// More flags for `capaso run`.
    pub flags: Vec<String>,
    /// More environment, on top of [`Cloud::env`].
    pub env: Vec<(String, String)>,
}

/// One capaso, with a token of its own so that its requests can be told from those of others.
pub struct Controller {
    command: Mutex<Option<Command>>,
    process: Mutex<Option<Arc<Process>>>,
    trail: Mutex<Option<Trail>>,
    kubeconfig: PathBuf,
    log: PathBuf,
    health_port: u16,
    metrics_port: u16,
}

impl Controller {
    /// Starts capaso, and waits until its caches have synced.
    pub async fn start(
        management: &Management,
        cloud: &Cloud,
        options: ControllerOptions,
    ) -> Result<Self> {
        let this = Self::stopped(management, cloud, options).await?;
        this.restart().await?;
        Ok(this)
    }

    /// A capaso that does not run until [`restart`](Self::restart) or [`spawn`](Self::spawn).
    pub async fn stopped(
        management: &Management,
        cloud: &Cloud,
        options: ControllerOptions,
    ) -> Result<Self> {
        let env = [cloud.env(), options.env].concat();
        Self::of_server(management.server(), ControllerOptions { env, ..options }).await
    }

    /// As [`stopped`](Self::stopped), for a bare API server with capaso's roles.
    pub async fn of_server(server: &ApiServer, options: ControllerOptions) -> Result<Self> {
        let this = Self::at("", options)?;
        this.sign_in(server, NAMESPACE, SERVICE_ACCOUNT).await?;
        Ok(this)
    }

    /// As [`stopped`](Self::stopped), for the server in a kubeconfig's text. It has no
    /// [`requests`](Self::requests).
    pub fn at(kubeconfig: &str, options: ControllerOptions) -> Result<Self> {
        let this = Self::absent()?;
        std::fs::write(&this.kubeconfig, kubeconfig)?;
        let mut command = Command::new(options.binary.map_or_else(capaso_binary, Ok)?);
        command.env_clear().envs(options.env);
        command.args(["run", "--kubeconfig"]).arg(&this.kubeconfig);
        for namespace in &options.namespaces {
            command.args(["--namespace", namespace]);
        }
        command.args(["--health-addr", &format!("127.0.0.1:{}", this.health_port)]);
        command.args(["--diagnostics-address", &format!("127.0.0.1:{}", this.metrics_port)]);
        command.args(options.flags);
        *lock(&this.command) = Some(command);
        Ok(this)
    }

    /// Starts the capaso that is installed in a namespace: its Deployment's command line, environment
    /// and ServiceAccount, with only the ports changed. Returns once both probes pass.
    pub async fn deployed(
        management: &Management,
        cloud: &Cloud,
        namespace: &str,
        program: &Program,
    ) -> Result<Self> {
        let this = Self::absent()?;
        this.deploy(management, cloud, namespace, program).await?;
        Ok(this)
    }

    /// Starts another provider's manager in capaso's place, under a ServiceAccount of its own.
    pub(crate) async fn other(
        server: &ApiServer,
        (namespace, account): (&str, &str),
        mut command: Command,
    ) -> Result<Self> {
        let this = Self::absent()?;
        this.sign_in(server, namespace, account).await?;
        command.env("KUBECONFIG", &this.kubeconfig);
        command.arg(format!("--health-addr=127.0.0.1:{}", this.health_port));
        *lock(&this.command) = Some(command);
        this.restart().await?;
        Ok(this)
    }

    /// A capaso that is yet to be installed.
    pub(crate) fn absent() -> Result<Self> {
        let folder = folder::create("capaso")?;
        Ok(Self {
            command: Mutex::default(),
            process: Mutex::default(),
            trail: Mutex::default(),
            kubeconfig: folder.join("kubeconfig"),
            log: folder.join("capaso.log"),
            health_port: free_port()?,
            metrics_port: free_port()?,
        })
    }

    pub(crate) async fn deploy(
        &self,
        management: &Management,
        cloud: &Cloud,
        namespace: &str,
        program: &Program,
    ) -> Result<()> {
        let server = management.server();
        let mut pod = Pod::of(&server.objects()?, namespace, "capaso").await?;
        let token = self.sign_in(server, namespace, &pod.service_account).await?;
        pod.move_port("health", self.health_port)?;
        pod.move_port("metrics", self.metrics_port)?;

        let mut command = program.entrypoint()?;
        match program {
            Program::Binary(_) => command.env("KUBECONFIG", &self.kubeconfig),
            Program::Image(root) => {
                command = root.command(&pod.command())?;
                command.envs(root.connect(server, namespace, &token)?)
            }
        };
        command.args(&pod.arguments).envs(pod.env.clone()).envs(cloud.env());
        *lock(&self.command) = Some(command);
        self.spawn()?;
        // Polled, as by a kubelet: readiness lapses while a watch that a pass has asked for fills.
        for probe in ["livenessProbe", "readinessProbe"] {
            let (port, path) = pod.probe(probe)?;
            ensure!(port == "health", "the {probe} asks the port {port}");
            let passes = || async { matches!(self.probe(path).await, Ok(200)) };
            let passed = self.process()?.until_ready(passes).await;
            passed.with_context(|| format!("the {probe} fails"))?;
        }
        Ok(())
    }

    /// Writes the kubeconfig with a new token of a ServiceAccount, and returns that.
    async fn sign_in(&self, server: &ApiServer, namespace: &str, account: &str) -> Result<String> {
        let (token, token_id) = request_token(server, namespace, account).await?;
        std::fs::write(&self.kubeconfig, server.kubeconfig_for(&token))?;
        *lock(&self.trail) = Some(Trail::new(server.folder(), &token_id)?);
        Ok(token)
    }

    /// Kills capaso if it runs, starts it again, and waits until its caches have synced.
    pub async fn restart(&self) -> Result<()> {
        self.spawn()?;
        self.process()?.until_ready(|| self.is_ready()).await
    }

    /// Like [`restart`](Self::restart) without the wait, as for one that will not get the lease.
    pub fn spawn(&self) -> Result<()> {
        self.kill();
        let process = Process::spawn(lock(&self.command).as_mut().context(ABSENT)?, &self.log);
        let process = process.context("cannot run capaso: run `cargo build`, or set CAPASO_BIN")?;
        *lock(&self.process) = Some(Arc::new(process));
        Ok(())
    }

    /// Ends capaso as a crash would.
    pub fn kill(&self) {
        lock(&self.process).take();
    }

    /// Ends capaso with SIGTERM.
    pub async fn stop(&self) -> Result<ExitStatus> {
        let status = self.process()?.terminate().await;
        self.kill();
        status
    }

    /// Fails if capaso has ended by itself.
    pub fn check(&self) -> Result<()> {
        self.process().map_or(Ok(()), |process| process.check())
    }

    /// Waits until capaso has ended by itself.
    pub async fn until_ended(&self) -> Result<ExitStatus> {
        // Taken, so that its end is no failure.
        let process = lock(&self.process).take().context("capaso is stopped")?;
        Ok(process.until_ended().await)
    }

    /// The process ID, unless it was stopped.
    pub fn id(&self) -> Option<u32> {
        self.process().ok().map(|process| process.id())
    }

    /// The ServiceAccount's kubeconfig file.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// The file with all that it has printed, across restarts.
    pub fn log(&self) -> &Path {
        &self.log
    }

    /// The log's path and its last lines.
    pub fn log_tail(&self, lines: usize) -> String {
        last_words(&self.log, lines)
    }

    /// The status of a GET of `/healthz` or `/readyz`.
    pub async fn probe(&self, path: &str) -> Result<u16> {
        Ok(network::get(self.health_port, path).await?.0)
    }

    pub async fn is_ready(&self) -> bool {
        network::is_ready(self.health_port).await
    }

    /// The text of `/metrics`.
    pub async fn metrics(&self) -> Result<String> {
        let answer = network::get(self.metrics_port, "/metrics").await;
        let (status, text) = answer.context("cannot read capaso's /metrics")?;
        ensure!(status == 200, "capaso's /metrics answered {status}");
        Ok(text)
    }

    /// The sum of a metric over all its labels. A metric that is absent is an error.
    pub async fn metric(&self, name: &str) -> Result<f64> {
        let metrics = self.metrics().await?;
        let samples = metrics.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
        let values = samples.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok());
        values.reduce(|sum, value| sum + value).with_context(|| format!("/metrics has no {name}"))
    }

    /// Whether its caches have synced, and no owner is waiting or being reconciled.
    pub async fn is_idle(&self) -> Result<bool> {
        Ok(self.is_ready().await && self.metric("capaso_queue_depth").await? == 0.0)
    }

    /// Its requests to the management cluster so far, across restarts, without watches and leases.
    pub fn requests(&self) -> Result<Vec<Request>> {
        Ok(lock(&self.trail).as_mut().context(ABSENT)?.read()?.to_vec())
    }

    fn process(&self) -> Result<Arc<Process>> {
        lock(&self.process).clone().context("capaso is stopped")
    }
}

/// A new token of the ServiceAccount, and the ID by which the audit log knows it.
async fn request_token(
    server: &ApiServer,
    namespace: &str,
    account: &str,
) -> Result<(String, String)> {
    let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
    let request = json!({"spec": {"expirationSeconds": 30 * 24 * 3600}});
    let objects = server.objects()?;
    let answer = objects.send(Method::POST, &path, "application/json", &request).await;
    let answer = answer.context("cannot get a token for capaso's ServiceAccount")?;
    let token = text(&answer["status"]["token"]);
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap_or_default())?;
    let claims: Value = serde_json::from_slice(&claims)?;
    let id = claims["jti"].as_str().context("the ServiceAccount's token has no ID")?;
    Ok((token.to_owned(), id.to_owned()))
}
