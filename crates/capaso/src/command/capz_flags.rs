//! The flags of CAPZ's manager that capaso has no use for. They are accepted, so that a Deployment
//! that was tuned for CAPZ starts.

use clap::{Arg, ArgAction, ArgMatches, Command, Error};

const NO_WEBHOOKS: &str = "capaso has no webhooks";
const NO_AZURE: &str = "capaso makes no call to Azure; ASO does";
const NO_POLLING: &str =
    "capaso does not poll; ASO's AZURE_SYNC_PERIOD says how often Azure is read";
const CONCURRENCY: &str = "--concurrency is for all kinds";
const LOGS: &str = "--log-level and --log-json set the log";
const LEASE: &str = "the lease's times are fixed";
const PLAIN_HTTP: &str = "/metrics is plain HTTP, without authentication";

/// Flags that take a value, each group with the reason why it changes nothing.
const VALUED: [(&str, &str); 10] = [
    ("webhook-port webhook-cert-dir webhook-cert-name webhook-key-name", NO_WEBHOOKS),
    ("api-call-timeout reconcile-timeout service-reconcile-timeout", NO_AZURE),
    ("sync-period debouncing-timer reconciler-requeue", NO_POLLING),
    (
        "azurecluster-concurrency azuremachine-concurrency azuremachinepool-concurrency azuremachinepoolmachine-concurrency",
        CONCURRENCY,
    ),
    ("v vmodule stderrthreshold log_dir log_file log_file_max_size log_backtrace_at", LOGS),
    ("leader-elect-lease-duration leader-elect-renew-deadline leader-elect-retry-period", LEASE),
    ("tls-min-version tls-cipher-suites tls-curve-preferences", PLAIN_HTTP),
    ("profiler-address", "capaso has no profiler"),
    ("bootstrap-config-gvk", "bootstrap data is read from its Secret, whatever made that"),
    (
        "disable-controllers-or-webhooks",
        "a credential or azure.json Secret of your own is left alone anyway",
    ),
];

/// Flags that may stand alone.
const SWITCHES: [(&str, &str); 3] = [
    ("insecure-diagnostics", PLAIN_HTTP),
    ("enable-tracing", "capaso sends no traces"),
    ("logtostderr alsologtostderr add_dir_header one_output skip_headers skip_log_headers", LOGS),
];

fn each(
    groups: &'static [(&'static str, &'static str)],
) -> impl Iterator<Item = (&'static str, &'static str)> {
    groups.iter().flat_map(|(names, why)| names.split(' ').map(move |name| (name, *why)))
}

/// Those that were given.
pub struct CapzFlags(Vec<(&'static str, &'static str)>);

impl CapzFlags {
    pub fn log(&self) {
        self.0.iter().for_each(|(name, why)| tracing::warn!("--{name} has no effect: {why}"));
    }
}

impl clap::Args for CapzFlags {
    fn augment_args(command: Command) -> Command {
        let flag = |name| {
            Arg::new(name)
                .long(name)
                .hide(true)
                .action(ArgAction::Append)
                .short((name == "v").then_some('v'))
        };
        let valued = each(&VALUED).map(|(name, _)| flag(name));
        command
            .args(valued)
            .args(each(&SWITCHES).map(|(name, _)| flag(name).num_args(0..=1).require_equals(true)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for CapzFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        Ok(Self(
            each(&VALUED)
                .chain(each(&SWITCHES))
                .filter(|(name, _)| matches.contains_id(name))
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
