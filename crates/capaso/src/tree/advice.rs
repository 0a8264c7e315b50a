//! The next step, where a message does not give it.

use capaso_plan::{Key, Kind, Problem, keys};

/// Remedies for the errors of Azure's that are met most, by a part of their code.
const REMEDIES: [(&str, &str); 14] = [
    ("Quota", "raise the quota or ask for less"),
    ("AuthorizationFailed", "give the identity a role on the scope that is named"),
    ("SkuNotAvailable", "choose another size, zone or region"),
    ("VMSize", "choose another size"),
    ("AllocationFailed", "choose another size or zone, or wait for capacity"),
    ("Overconstrained", "choose another size or zone, or wait for capacity"),
    ("DisallowedByPolicy", "meet the Azure policy that is named, or get an exemption"),
    ("Locked", "remove the lock"),
    (
        "MissingSubscriptionRegistration",
        "register the resource provider with `az provider register`",
    ),
    ("SubnetIsFull", "use a larger subnet, or fewer pods on each node"),
    ("InsufficientSubnetSize", "use a larger subnet, or fewer pods on each node"),
    ("InUse", "remove what still uses it"),
    ("VersionNotSupported", "choose a version that `az aks get-versions` lists"),
    ("SubscriptionMismatch", "use a credential for the resource's own subscription"),
];

fn kubectl(verb: &str, key: &Key) -> String {
    format!("kubectl {verb} -n {} {} {}", key.namespace, key.kind.name.to_lowercase(), key.name)
}

fn retry(owner: &Key) -> String {
    format!("{} --overwrite {}=$RANDOM", kubectl("annotate", owner), keys::RETRY)
}

pub(super) fn for_azure(owner: &Key, code: &str, is_deleting: bool) -> String {
    let remedy =
        REMEDIES.iter().find(|(part, _)| code.contains(part)).map_or("mend the cause", |it| it.1);
    if is_deleting {
        format!("{remedy}; ASO then tries again by itself")
    } else {
        format!("{remedy}, then: {}", retry(owner))
    }
}

pub(super) fn for_owner(owner: &Key, reason: &str) -> String {
    match reason {
        Problem::INVALID => kubectl("edit", owner),
        "ASOCRDMissing" | "WriteRefused" => "run `capaso doctor`".to_owned(),
        _ => String::new(),
    }
}

pub(super) fn resume(key: &Key) -> String {
    if key.kind.group == Kind::CLUSTER.group {
        format!(
            r#"to resume: {} --type merge -p '{{"spec":{{"paused":false}}}}'"#,
            kubectl("patch", key)
        )
    } else {
        format!("to resume: {} {}-", kubectl("annotate", key), keys::PAUSED)
    }
}
