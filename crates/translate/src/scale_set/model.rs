//! What a pool's machine is made from. Each carries its own copy, so that it stays as it was made,
//! and so that no change of the pool wakes it.

use capaso_api::capi::MachinePoolSpec;
use capaso_api::machine::{Image, VmSpec};
use capaso_api::{AzureMachinePoolSpec, AzureMachineSpec};
use capaso_plan::{Object, Problem};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::fields::text;
use crate::machine::{CREATION_DEADLINE, deadline, image};

/// On a pool machine: its [`Model`], as JSON.
pub(super) const ANNOTATION: &str = "capaso/model";
pub(super) const FIELD: &str = "spec.template";

/// On a pool: how long a VM may be without a Node.
const JOIN_DEADLINE: (&str, i64) = ("capaso/join-deadline", 20);
/// On a pool: how long a spot VM's Node may be unready before that counts as an eviction.
const UNREADY_DEADLINE: (&str, i64) = ("capaso/unready-deadline", 5);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Model {
    pub pool: String,
    pub spec: AzureMachineSpec,
    pub location: String,
    pub version: Option<String>,
    pub terminate_notice: Option<i64>,
    pub bootstrap: Option<String>,
    pub deadlines: Deadlines,
}

/// In seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Deadlines {
    pub creation: i64,
    pub join: i64,
    pub unready: i64,
}

impl Model {
    pub fn of(
        pool: &Object,
        spec: &AzureMachinePoolSpec,
        wish: &MachinePoolSpec,
        scale_set: Option<String>,
    ) -> Result<Self, Problem> {
        let version = text(&wish.template.spec.version);
        let chosen = image::Wish { version, annotations: &pool.meta.annotations };
        let image: Image = image::choose(FIELD, &spec.template.vm, chosen)?;
        let mut vm = VmSpec { image: Some(image), ..spec.template.vm.clone() };
        // The values are in the pool's Secrets.
        let protected =
            vm.vm_extensions.iter_mut().flat_map(|it| it.protected_settings.values_mut());
        protected.for_each(String::clear);
        // Each VM has an identity of its own, so no one name could serve for its role.
        let mut identities = spec.identities.clone();
        identities.role_assignment_name = None;
        identities.system_assigned_identity_role.iter_mut().for_each(|role| role.name = None);

        let seconds = |which| deadline(pool, which).map(|it: SignedDuration| it.as_secs());
        Ok(Self {
            pool: pool.key.name.to_string(),
            spec: AzureMachineSpec {
                vm,
                identities,
                enable_ip_forwarding: Some(true),
                virtual_machine_scale_set_id: scale_set,
                additional_tags: spec.additional_tags.clone(),
                ..AzureMachineSpec::default()
            },
            location: spec.location.clone(),
            version: version.map(str::to_owned),
            terminate_notice: spec.template.terminate_notification_timeout,
            bootstrap: text(&wish.template.spec.bootstrap.data_secret_name).map(str::to_owned),
            deadlines: Deadlines {
                creation: seconds(CREATION_DEADLINE)?,
                join: seconds(JOIN_DEADLINE)?,
                unready: seconds(UNREADY_DEADLINE)?,
            },
        })
    }

    /// Whether a machine made from `stored` needs no replacing. Values are compared, and not their
    /// text, so that a release which adds a field rolls nothing.
    pub fn is_met_by(&self, stored: &str) -> bool {
        let essence = |model: Self| {
            (model.spec.vm, model.spec.identities, model.version, model.terminate_notice)
        };
        let ours = serde_json::to_string(self).and_then(|text| serde_json::from_str(&text));
        let theirs = serde_json::from_str(stored);
        ours.ok().zip(theirs.ok()).is_none_or(|(ours, theirs)| essence(ours) == essence(theirs))
    }

    /// What the names of the extensions' Secrets begin with.
    pub fn secrets(&self) -> String {
        format!("{}-pool", self.pool)
    }
}
