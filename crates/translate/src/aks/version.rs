//! Which Kubernetes version a spec may carry. ASO sends the same spec again every hour, and what it
//! knows of Azure can be an hour old, so a version must never be able to turn into a downgrade.

use std::cmp::Ordering;

use capaso_plan::{Child, Entry, Object, Problem};
use serde_json::Value;

use crate::fields;

pub(crate) fn without_v(version: &str) -> &str {
    version.strip_prefix('v').unwrap_or(version)
}

/// Compares as many numbers as both have, since to AKS `1.33` is any `1.33.x`.
pub(crate) fn compare(left: &str, right: &str) -> Ordering {
    fn numbers(version: &str) -> impl Iterator<Item = u64> {
        without_v(version).split(['.', '-', '+']).take(3).map_while(|it| it.parse().ok())
    }
    let mut orders = numbers(left).zip(numbers(right)).map(|(left, right)| left.cmp(&right));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// Whether a managed cluster's spec or status has a channel that raises the version.
pub(crate) fn has_channel(cluster: &Value) -> bool {
    let channel = fields::get(cluster, "autoUpgradeProfile.upgradeChannel").as_str();
    channel.is_some_and(|it| ["patch", "rapid", "stable"].contains(&it.to_lowercase().as_str()))
}

/// Whether AKS may raise the version of this managed cluster, by its spec or by its status.
pub(crate) fn upgrades_itself(cluster: &Child) -> bool {
    let names = ["autoUpgradeProfile"];
    has_channel(&cluster.object.spec_fields(&names))
        || has_channel(&cluster.observed_fields(&names))
}

/// Takes the version out of a managed cluster's spec once it has nothing more to ask for.
pub(crate) fn settle_cluster(entry: &mut Entry, child: &Child) {
    let automatic = has_channel(&entry.spec) || upgrades_itself(child);
    settle(entry, child, ["kubernetesVersion", "currentKubernetesVersion"], automatic);
}

fn settle(entry: &mut Entry, child: &Child, [wish, fact]: [&str; 2], automatic: bool) {
    let status = child.observed_fields(&[wish, fact, "provisioningState"]);
    let (Some(wanted), Some(running)) = (entry.spec[wish].as_str(), status[fact].as_str()) else {
        return;
    };
    // AKS reports the new version from the start of an upgrade, which may yet fail.
    let unfinished =
        status["provisioningState"] != "Succeeded" && child.live_spec()[wish] == wanted;
    // A cluster that was told only `1.33` takes that minor's patches, and is not to lose that.
    let is_alias = wanted == running && status[wish].as_str().is_some_and(|it| it != running);
    let send = match compare(wanted, running) {
        Ordering::Greater => true,
        Ordering::Equal => !(automatic || is_alias) || unfinished,
        Ordering::Less => false,
    };
    if !send {
        fields::set(&mut entry.spec, wish, Value::Null);
    }
}

/// Raises a pool's wish to the version that a channel has led the control plane to.
pub(crate) fn follow_channel(entry: &mut Entry, control_plane: &Object) {
    let status = control_plane.status_fields(&["autoUpgradeVersion"]);
    let Some(reached) = status["autoUpgradeVersion"].as_str() else { return };
    if entry.spec["orchestratorVersion"].as_str().is_none_or(|it| compare(it, reached).is_lt()) {
        fields::set(&mut entry.spec, "orchestratorVersion", without_v(reached).into());
    }
}

/// Keeps a pool's version from passing the control plane's or falling below its own. An error says
/// what the version waits for; the rest of an existing pool's spec goes ahead.
pub(crate) fn settle_pool(
    entry: &mut Entry,
    child: Option<&Child>,
    control_plane: &str,
    automatic: bool,
) -> Result<(), Problem> {
    const WISH: &str = "orchestratorVersion";
    let Some(wanted) = entry.spec[WISH].as_str() else { return Ok(()) };
    let order = compare(wanted, control_plane);
    let state = order.is_le().then_some(()).ok_or_else(|| {
        let message = format!(
            "the pool goes to v{wanted} once the control plane has; that runs {control_plane}"
        );
        Problem::waiting("WaitingForControlPlaneVersion", message)
    });
    match (child.filter(|child| child.exists()), &state) {
        (Some(child), _) => {
            if state.is_err() {
                let sent = child.live_spec()[WISH].as_str().map(str::to_owned);
                let sent = sent.filter(|sent| compare(sent, control_plane).is_le());
                fields::set(&mut entry.spec, WISH, sent.into());
            }
            settle(entry, child, [WISH, "currentOrchestratorVersion"], automatic);
        }
        (None, Err(why)) => entry.hold(why.clone()),
        // Without a version, a new pool gets the one that the channel has led the cluster to.
        (None, Ok(())) if automatic => fields::set(&mut entry.spec, WISH, Value::Null),
        (None, Ok(())) => {}
    }
    state
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_number_and_a_minor_stands_for_its_patches() {
        assert!(compare("v1.33.10", "1.33.9").is_gt());
        assert!(compare("1.9.0", "1.10.0").is_lt());
        assert!(compare("1.33", "v1.33.5").is_eq());
        assert!(compare("1.33.5-hotfix.1", "1.33.5").is_eq());
    }
}
