//! Checks of an installation. Each is a function of a snapshot.

mod access;
mod clusters;
#[cfg(test)]
mod tests;
mod versions;

use capaso_plan::Kind;
use jiff::Timestamp;
use serde::Serialize;

use crate::kubernetes::{
    CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CRD, DEPLOYMENT, POLICY, POLICY_BINDING, WEBHOOKS,
};
use crate::management::Snapshot;
use crate::management::installed::Configuration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It could not be checked.
    Unknown,
    /// All works today.
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub problem: String,
    pub remedy: String,
}

impl Finding {
    fn new(severity: Severity, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity, problem: problem.into(), remedy: remedy.into() }
    }
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    /// What holds if there is no finding.
    pub checks: &'static str,
    pub findings: Vec<Finding>,
}

const NO_CAPZ: &str = "nothing of CAPZ's stands in the way";

/// What the checks look at.
struct Patient<'a> {
    snapshot: &'a Snapshot,
    kubernetes: &'a str,
    configuration: Configuration,
    now: Timestamp,
}

/// The kinds that are to be listed in all namespaces, besides those of clusters.
pub fn installation_kinds() -> Vec<Kind> {
    [CRD, DEPLOYMENT, POLICY, POLICY_BINDING, CLUSTER_ROLE, CLUSTER_ROLE_BINDING]
        .into_iter()
        .chain(WEBHOOKS)
        .collect()
}

/// `kubernetes` is the API server's version.
pub fn examine(snapshot: &Snapshot, kubernetes: &str, now: Timestamp) -> Vec<Check> {
    if access::is_capz_in_charge(snapshot) {
        let remedy = "see what replacing it takes: capaso takeover --dry-run";
        let finding = Finding::new(Severity::Error, "CAPZ runs here, and capaso does not", remedy);
        return vec![Check { name: "capz", checks: NO_CAPZ, findings: vec![finding] }];
    }
    let configuration = Configuration::installed(snapshot, None);
    let patient = Patient { snapshot, kubernetes, configuration, now };
    let conditions = clusters::conditions(&patient);
    let check = |name, checks, needs: &[Kind], find: &dyn Fn(&Patient) -> Vec<Finding>| {
        let findings = match needs.iter().find(|kind| snapshot.forbidden.contains(kind)) {
            Some(kind) => {
                let problem = format!("this user may not read every {}", kind.name);
                vec![Finding::new(
                    Severity::Unknown,
                    problem,
                    "run `capaso doctor` as an administrator",
                )]
            }
            None => find(&patient),
        };
        Check { name, checks, findings }
    };
    vec![
        check(
            "versions",
            "Kubernetes, Cluster API and ASO are new enough, and capaso's CRDs are served",
            &[],
            &versions::versions,
        ),
        check("controllers", "capaso and ASO run", &[DEPLOYMENT], &versions::controllers),
        check("aso-crds", "ASO serves every kind that capaso needs", &[], &|it| {
            versions::aso_crds(it, &conditions)
        }),
        check(
            "policies",
            "the admission policies are in force",
            &[POLICY, POLICY_BINDING],
            &access::policies,
        ),
        check(
            "roles",
            "capaso's account may do all that it needs to",
            &[CLUSTER_ROLE, CLUSTER_ROLE_BINDING],
            &access::roles,
        ),
        check("capz", NO_CAPZ, &WEBHOOKS, &access::capz),
        check("identities", "every cluster has its credential", &[Kind::SECRET], &|_| {
            clusters::identities(&conditions)
        }),
        check(
            "cloud",
            "every cluster is in the cloud that ASO speaks to",
            &[Kind::SECRET],
            &clusters::clouds,
        ),
        check("move", "clusterctl move would take everything", &[CRD, Kind::SECRET], &|it| {
            clusters::movable(it, &conditions)
        }),
        check(
            "orphans",
            "every ASO object that capaso made has its owner",
            &[],
            &clusters::orphans,
        ),
    ]
}
