//! AzureMachine: one VM, and what it alone uses.
//!
//! ```text
//!  AzureMachine ────────────┐                     public IP, NAT rule, network interfaces,
//!                           ├─> Order ──> Vm ───> availability set, virtual machine,
//!  AzureMachinePoolMachine ─┘      Home ──┘       role assignment, extensions
//! ```

mod availability_set;
pub(crate) mod azure_json;
mod bootstrap;
pub(crate) mod capacity;
mod disk;
pub(crate) mod extension;
pub(crate) mod home;
pub(crate) mod image;
mod network_interface;
pub(crate) mod role_assignment;
mod ssh_rule;
pub(crate) mod status;
pub(crate) mod storage;
pub(crate) mod template;
pub(crate) mod virtual_machine;
pub(crate) mod vm;

use std::sync::Arc;

use capaso_api::capi::MachineSpec;
use capaso_api::{AzureMachineSpec, TEMPLATE_ANNOTATION};
use capaso_aso::kind;
use capaso_plan::{Key, Kind, Object, Observed, Plan, Problem, Provider, Teardown};
use jiff::SignedDuration;

use self::home::Home;
use self::vm::Order;
use crate::fields::text;
use crate::identity::hold_finalizer;
use crate::{Settings, kinds, ssh};

const FINALIZER: &str = "azuremachine.infrastructure.cluster.x-k8s.io";

/// On a machine or a pool: how long Azure may go on refusing a VM.
pub(crate) const CREATION_DEADLINE: (&str, i64) = ("capaso/creation-deadline", 20);

pub(crate) static CHILD_KINDS: [Kind; 9] = [
    Kind::aso(kind::PUBLIC_IP),
    Kind::aso(kind::NAT_RULE),
    Kind::aso(kind::NETWORK_INTERFACE),
    Kind::aso(kind::AVAILABILITY_SET),
    Kind::aso(kind::VIRTUAL_MACHINE),
    Kind::aso(kind::ROLE_ASSIGNMENT),
    Kind::aso(kind::VM_EXTENSION),
    Kind::aso(kind::USER_IDENTITY),
    Kind::aso(kind::DISK),
];
pub(crate) static HELD_KINDS: [Kind; 1] = [Kind::SECRET];

pub(crate) struct Machine(pub Arc<Settings>);

impl Provider for Machine {
    fn kind(&self) -> Kind {
        kinds::AZURE_MACHINE
    }

    fn child_kinds(&self) -> &[Kind] {
        &CHILD_KINDS
    }

    fn finalizer(&self) -> Option<&'static str> {
        Some(FINALIZER)
    }

    fn hold(&self, owner: &Key) -> Option<(String, &[Kind])> {
        Some((hold_finalizer(FINALIZER, owner), &HELD_KINDS))
    }

    fn borrows_credentials(&self) -> bool {
        true
    }

    /// CAPZ sets this once it has made the VM.
    fn has_been_run(&self, object: &Object) -> bool {
        object.annotation("cluster-api-provider-azure") == Some("true")
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let (owner, home) = (&seen.owner, Home::of(seen, &self.0)?);
        let spec: AzureMachineSpec = owner.spec()?;
        let machine = owner.owner(&Kind::MACHINE).and_then(|key| seen.view.get(&key));
        let machine = machine.ok_or_else(|| {
            Problem::waiting("WaitingForMachine", "waiting for a Machine to refer to this object")
        })?;
        let (wish, labels): (MachineSpec, _) = (machine.spec()?, &machine.meta.labels);
        let control_plane = labels.has("cluster.x-k8s.io/control-plane");
        let siblings = ["cluster.x-k8s.io/deployment-name", "cluster.x-k8s.io/set-name"];
        let siblings = siblings.into_iter().find_map(|label| labels.get(label));

        let mut plan = Plan::default();
        // One that was cloned uses its template's.
        if !owner.meta.annotations.has(TEMPLATE_ANNOTATION) {
            azure_json::add(&home, &spec.identities, &mut plan)?;
        }
        let secrets = format!("{}-machine", owner.key.name);
        plan.secrets.extend(extension::secrets(&home, &spec, &secrets));
        ssh::generate_if_needed(seen, &spec.vm, &mut plan);
        let order = Order {
            spec: &spec,
            field: "spec",
            name: vm_name(owner, &spec),
            location: &home.location,
            zone: text(&wish.failure_domain).or(text(&spec.failure_domain)),
            control_plane,
            siblings: if control_plane { Some("control-plane") } else { siblings },
            image: image::Wish {
                version: text(&wish.version),
                annotations: &owner.meta.annotations,
            },
            bootstrap: text(&wish.bootstrap.data_secret_name),
            key_owner: &owner.key.name,
            secrets: &secrets,
            terminate_notice: None,
            deadline: deadline(owner, CREATION_DEADLINE)?,
        };
        let standing = vm::plan(&home, &order, &mut plan)?;
        plan.status["vmState"] = standing.state.into();
        plan.status = capaso_aso::without_empty_values(plan.status.take());
        Ok(plan)
    }

    fn teardown(&self, seen: &Observed) -> Teardown {
        teardown(seen, &self.0)
    }
}

/// Windows takes 15 characters, and the end of a generated name is what tells it from others.
fn vm_name(owner: &Object, spec: &AzureMachineSpec) -> String {
    let name = &*owner.key.name;
    let ends = name.get(..9).zip(name.get(name.len().saturating_sub(5)..));
    match (text(&spec.provider_id).and_then(|id| id.rsplit('/').next()), ends) {
        (Some(named), _) => named.to_owned(),
        (None, Some((head, tail))) if is_windows(&spec.vm) && name.len() > 15 => {
            format!("{}-{tail}", head.strip_suffix('-').unwrap_or(head))
        }
        _ => name.to_owned(),
    }
}

pub(crate) fn is_windows(spec: &capaso_api::machine::VmSpec) -> bool {
    spec.os_disk.os_type == "Windows"
}

/// The time that an annotation allows, or else its default in minutes.
pub(crate) fn deadline(
    object: &Object,
    (annotation, minutes): (&str, i64),
) -> Result<SignedDuration, Problem> {
    let Some(text) = object.annotation(annotation) else {
        return Ok(SignedDuration::from_mins(minutes));
    };
    text.parse().ok().filter(SignedDuration::is_positive).ok_or_else(|| {
        let field = format!("metadata.annotations[{annotation}]");
        Problem::invalid(field, "must be a length of time, such as 30m")
    })
}

pub(crate) fn teardown(seen: &Observed, settings: &Settings) -> Teardown {
    let of_kind = |kind| {
        let keys = seen.children.iter().map(|child| (*child.object.key).clone());
        keys.filter(|key| key.kind == Kind::aso(kind)).collect()
    };
    // A credential that is mended during a deletion still has to reach ASO.
    let mut plan = Plan::default();
    if let Ok(home) = Home::of(seen, settings) {
        for subscription in seen.children.iter().filter_map(|child| child.id.subscription()) {
            let _ = home.credential(subscription, &mut plan);
        }
    }
    Teardown {
        // Azure refuses to remove an extension from a VM that is stopped.
        inside: of_kind(kind::VM_EXTENSION),
        last: of_kind(kind::DISK),
        shared: of_kind(kind::AVAILABILITY_SET),
        secrets: plan.secrets,
        ..Teardown::default()
    }
}

/// Why a cluster's network and credential have to stay for now: its machines need both to go.
pub(crate) fn remaining(seen: &Observed) -> Option<Problem> {
    let kinds = [kinds::AZURE_MACHINE, kinds::AZURE_MACHINE_POOL, kinds::POOL_MACHINE];
    let marks = [capaso_plan::keys::VERDICTS, capaso_plan::keys::FROM_CAPZ];
    let has_begun = |it: &Arc<Object>| marks.iter().any(|mark| it.meta.annotations.has(mark));
    let left: Vec<_> =
        kinds.into_iter().flat_map(|it| seen.in_cluster(it)).filter(has_begun).collect();
    if let Some(staying) = left.iter().find(|it| !it.meta.deleting && !is_going(seen, it)) {
        let message =
            format!("{} still runs here; delete the Cluster, or its machines", staying.key);
        return Some(Problem::missing("MachinesRemain", message));
    }
    (!left.is_empty()).then(|| Problem::waiting("Deleting", "waiting for the machines to go"))
}

fn is_going(seen: &Observed, machine: &Object) -> bool {
    let owners =
        [Kind::MACHINE, Kind::MACHINE_POOL].into_iter().filter_map(|it| machine.owner(&it));
    owners.filter_map(|key| seen.view.get(&key)).any(|owner| owner.meta.deleting)
}

/// What is wrong with a VM's description, whatever its cluster.
pub(crate) fn check(field: &str, spec: &capaso_api::machine::VmSpec) -> Result<(), Problem> {
    let key = text(&spec.ssh_public_key);
    key.map(|key| ssh::decode(&format!("{field}.sshPublicKey"), key)).transpose()?;
    storage::profile(field, spec, "vm")?;
    virtual_machine::spot_price(field, spec)?;
    spec.image.as_ref().map(|it| image::reference(field, it)).transpose()?;
    Ok(())
}
