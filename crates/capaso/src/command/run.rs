//! `capaso run`: the controller.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use capaso_engine::lease::Lease;
use capaso_engine::{Config, Engine, Keep, KnownKind, probes};
use capaso_plan::{Kind, Provider, Token, TokenRequest};
use capaso_translate::{Settings, catalogue, kinds};
use clap::ArgAction::Set;
use clap::parser::ValueSource;
use clap::{Args as _, FromArgMatches};
use futures::FutureExt;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::capz_flags::CapzFlags;
use super::dry_run;
use crate::gates::Gates;
use crate::management::Api;
use crate::management::installed::Configuration;
use crate::{entra, startup};

/// CAPZ's, so that the two never run at once.
const LEASE: &str = "controller-leader-election-capz";
/// Within a pod's default grace period.
const DRAIN_DEADLINE: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
#[command(after_help = "\
The other flags of CAPZ's manager are accepted, and a line in the log says why each has no effect.

Examples:
  capaso run --leader-elect --log-json
  capaso run --dry-run --context staging --namespace production --health-addr 0 --diagnostics-address 0")]
pub struct Args {
    /// The management cluster. Without it: KUBECONFIG, ~/.kube/config, or the pod's own account.
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context. Without it: the current one.
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// Write nothing and take no lease, but log what `capaso plan` would show of every cluster.
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t = false, default_missing_value = "true", action = Set)]
    dry_run: bool,
    /// Serve only these namespaces. Repeat it, or separate them with commas.
    #[arg(short, long, value_delimiter = ',')]
    namespace: Vec<String>,
    /// Serve only objects whose label cluster.x-k8s.io/watch-filter has this value.
    #[arg(long, value_name = "VALUE")]
    watch_filter: Option<String>,
    /// Act only while holding the lease, so that several replicas can run.
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t = false, default_missing_value = "true", action = Set)]
    leader_elect: bool,
    /// Where the lease is. Without it: the namespace of the pod or of the kubeconfig's context.
    #[arg(long, env = "POD_NAMESPACE", value_name = "NAMESPACE")]
    leader_election_namespace: Option<String>,
    /// The lease's name. Shards whose leases are in one namespace need one each.
    #[arg(long, default_value = LEASE, value_name = "NAME")]
    leader_election_id: String,
    /// Where /healthz and /readyz are served. 0 turns them off.
    #[arg(long, default_value = ":9440", value_name = "[HOST]:PORT")]
    health_addr: String,
    /// Where /metrics is served. 0 turns it off.
    #[arg(long, default_value = ":8080", value_name = "[HOST]:PORT")]
    diagnostics_address: String,
    /// Namespaces that any identity may take its Secret from, besides its own. * allows all.
    #[arg(long, value_delimiter = ',', value_name = "NAMESPACES")]
    identity_secret_namespaces: Vec<String>,
    /// The one folder that an identity's certPath may point into.
    #[arg(long, default_value = "/etc/capaso/certificates", value_name = "FOLDER")]
    certificate_folder: PathBuf,
    /// Fetch Entra tokens for clusters without local accounts. No other call leaves for Azure.
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t = false, default_missing_value = "true", action = Set)]
    entra_tokens: bool,
    /// Put the endpoints of a cluster's azureEnvironment into its credential Secret. ASO must run
    /// with ALLOW_MULTI_ENV_MANAGEMENT.
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t = false, default_missing_value = "true", action = Set)]
    cloud_endpoints: bool,
    /// The subscription of control planes that name none.
    #[arg(long, env = "AZURE_SUBSCRIPTION_ID", value_name = "ID")]
    default_subscription: Option<String>,
    /// Where the ConfigMap capaso-catalogue is, which adds VM sizes and regions.
    #[arg(long, env = "POD_NAMESPACE", default_value = catalogue::NAMESPACE, value_name = "NAMESPACE")]
    catalogue_namespace: String,
    /// CAPZ's gates, such as ASOAPI=false,MachinePool=true.
    #[arg(long, default_value = "", value_name = "GATES", hide_default_value = true)]
    feature_gates: Gates,
    /// How many objects are reconciled at once.
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: u16,
    /// error, warn, info or debug.
    #[arg(long, default_value_t = Level::INFO, value_name = "LEVEL")]
    log_level: Level,
    /// Log one JSON object on each line.
    #[arg(long)]
    log_json: bool,
    #[command(flatten)]
    capz: CapzFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    start_logging(&args);
    args.capz.log();
    if let Err(error) = allow_many_connections() {
        tracing::warn!(%error, "cannot raise the limit of open files");
    }
    super::block_on(serve(args))
}

/// Each workload cluster takes a connection, and a container's soft limit may be 1,024 files.
fn allow_many_connections() -> nix::Result<()> {
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most, most)
}

/// Only capaso's own lines are kept: the Kubernetes client logs bodies that it cannot parse.
fn start_logging(args: &Args) {
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = if args.log_json { lines.json().boxed() } else { lines.boxed() };
    let ours = Targets::new().with_target("capaso", args.log_level);
    tracing_subscriber::registry().with(lines.with_filter(ours)).init();
}

async fn serve(args: Args) -> Result<ExitCode> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let config = config(&args);
    let health = listen("--health-addr", &args.health_addr).await?;
    let diagnostics = listen("--diagnostics-address", &args.diagnostics_address).await?;
    let client =
        startup::connect(args.kubeconfig.as_deref(), args.context.as_deref(), &config.kinds)
            .await?;

    let engine = Engine::start(client.clone(), config);
    for listener in health.into_iter().chain(diagnostics) {
        tokio::spawn(probes::serve(engine.clone(), listener));
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");

    if args.dry_run {
        // The engine never leads, and only answers the probes.
        let plans = dry_run::log_plans(Api::new(client, String::new()), args.configuration());
        tokio::select! {
            Err(error) = plans => return Err(error),
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        return Ok(ExitCode::SUCCESS);
    }

    let mut lease = args.leader_elect.then(|| {
        let namespace =
            args.leader_election_namespace.as_deref().unwrap_or(client.default_namespace());
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "capaso".to_owned());
        let identity = format!("{host}_{:016x}", RandomState::new().hash_one(std::process::id()));
        Lease::new(client.clone(), namespace, &args.leader_election_id, &identity)
    });
    tokio::select! {
        () = lead(&engine, lease.as_mut()) => {
            tracing::error!("the lease is lost; stopping, so that two never write at once");
            return Ok(ExitCode::FAILURE);
        }
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }

    tracing::info!("stopping");
    let drained = tokio::time::timeout(DRAIN_DEADLINE, engine.drain()).await.is_ok();
    if let Some(lease) = lease.filter(|_| drained) {
        lease.release().await;
    }
    Ok(ExitCode::SUCCESS)
}

/// Lets the engine write, and returns when it no longer may.
async fn lead(engine: &Arc<Engine>, lease: Option<&mut Lease>) {
    let Some(lease) = lease else {
        engine.lead();
        return std::future::pending().await;
    };
    lease.acquire().await;
    engine.lead();
    lease.hold().await;
}

async fn listen(flag: &str, address: &str) -> Result<Option<TcpListener>> {
    let listener = match address {
        "" | "0" => return Ok(None),
        // Both families, where the system has IPv6.
        port if port.starts_with(':') => {
            TcpListener::bind(
                &[format!("[::]{port}"), format!("0.0.0.0{port}")]
                    .iter()
                    .flat_map(|it| it.parse())
                    .collect::<Vec<std::net::SocketAddr>>()[..],
            )
            .await
        }
        _ => TcpListener::bind(address).await,
    };
    listener
        .map(Some)
        .with_context(|| format!("{flag}: cannot listen on {address}; give a free [HOST]:PORT"))
}

impl Args {
    fn configuration(&self) -> Configuration {
        let given =
            |values: &[String]| values.iter().filter(|it| !it.is_empty()).cloned().collect();
        let settings = Settings {
            default_subscription: self.default_subscription.clone(),
            identity_secret_namespaces: given(&self.identity_secret_namespaces),
            entra_tokens: self.entra_tokens,
            cloud_endpoints: self.cloud_endpoints,
            catalogue: catalogue::Source::in_namespace(&self.catalogue_namespace),
            ..Settings::default()
        };
        let watch_filter = self.watch_filter.clone().filter(|it| !it.is_empty());
        Configuration {
            gates: self.feature_gates,
            settings,
            namespaces: given(&self.namespace),
            watch_filter,
        }
    }
}

/// What another process's command line, from `run` on, and its variables mean.
pub(crate) fn configuration_of(
    words: Vec<&str>,
    variable: &dyn Fn(&str) -> Option<String>,
) -> Option<Configuration> {
    let matches = Args::augment_args(clap::Command::new("run")).try_get_matches_from(words).ok()?;
    let mut args = Args::from_arg_matches(&matches).ok()?;
    let is_given = |flag| matches.value_source(flag) == Some(ValueSource::CommandLine);
    if !is_given("default_subscription") {
        args.default_subscription = variable("AZURE_SUBSCRIPTION_ID");
    }
    if !is_given("catalogue_namespace") {
        args.catalogue_namespace = variable("POD_NAMESPACE")?;
    }
    Some(args.configuration())
}

fn config(args: &Args) -> Config {
    let Configuration { gates, settings, namespaces, watch_filter } = args.configuration();
    let providers = gates.providers(&settings);
    Config {
        kinds: known_kinds(&providers),
        providers,
        namespaces,
        watch_filter,
        concurrency: args.concurrency.into(),
        file_folder: args.certificate_folder.clone(),
        tokens: Box::new(|request| fetch_token(request).boxed()),
    }
}

fn known_kinds(providers: &[Box<dyn Provider>]) -> Vec<KnownKind> {
    let known = |kind: Kind, version, keep| {
        let plural = format!("{}s", kind.name.to_lowercase()).replace("tys", "ties");
        KnownKind { kind, version, plural: plural.leak(), keep }
    };
    let read = [
        known(Kind::CLUSTER, "v1beta2", Keep::Spec),
        known(Kind::MACHINE, "v1beta2", Keep::Spec),
        known(Kind::MACHINE_POOL, "v1beta2", Keep::Spec),
        known(kinds::IDENTITY, "v1beta1", Keep::Spec),
    ];
    let ours = providers.iter().map(|it| it.kind()).filter(|kind| kind.group == capaso_api::GROUP);
    let owners = ours.map(|kind| known(kind, "v1beta1", Keep::SpecAndStatus));
    read.into_iter().chain(owners).collect()
}

async fn fetch_token(request: TokenRequest) -> Result<Token, String> {
    let (value, expires) =
        entra::token(&request.credential, request.authority_host, request.scope).await?;
    Ok(Token { value, expires })
}
