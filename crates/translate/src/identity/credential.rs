//! A cluster's credential: its Secret, its subscription, and the finalizer that keeps it.

use capaso_plan::{Key, Kind, Observed, Problem};
use sha2::{Digest, Sha224};

use crate::names::segment;
use crate::pins::Pins;
use crate::{Settings, kinds};

pub(crate) static HELD_KINDS: [Kind; 2] = [Kind::SECRET, kinds::IDENTITY];

pub(crate) fn credential_name(seen: &Observed) -> String {
    format!("{}-aso-secret", seen.cluster_name())
}

pub(crate) fn subscription(
    given: Option<&str>,
    pins: &mut Pins,
    settings: &Settings,
) -> Result<String, Problem> {
    const FIELD: &str = "spec.subscriptionID";
    let default = settings.default_subscription.as_deref().unwrap_or_default();
    let subscription = pins.or_default(FIELD, given, default);
    if subscription.is_empty() {
        let remedy = "is not set; set it, or give capaso the variable AZURE_SUBSCRIPTION_ID";
        return Err(Problem::invalid(FIELD, remedy));
    }
    segment(FIELD, &subscription).map(str::to_owned)
}

/// CAPZ's name for the finalizer by which one owner holds its credentials.
pub(crate) fn hold_finalizer(prefix: &str, owner: &Key) -> String {
    format!("{prefix}/{:x}", Sha224::digest(format!("{}-{}", owner.namespace, owner.name)))
}
