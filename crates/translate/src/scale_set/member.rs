//! AzureMachinePoolMachine: a VM as an AzureMachine's, and the health of its Node.

use std::sync::Arc;

use capaso_api::AzureMachinePoolMachineSpec;
use capaso_plan::{Key, Kind, Node, Nodes, Observed, Pairs, Plan, Problem, Provider, Teardown};
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::model::{self, Model};
use crate::aks::{kubeconfig, nodes::POOL_LABEL};
use crate::fields::text;
use crate::identity::hold_finalizer;
use crate::machine::home::Home;
use crate::machine::vm::{self, Order};
use crate::machine::{self, image};
use crate::{Settings, kinds};

const FINALIZER: &str = "azuremachinepoolmachine.infrastructure.cluster.x-k8s.io";
/// Set by the pool, on a machine that is not as its spec now says.
pub(super) const OUTDATED: &str = "capaso/outdated";
const NODE_HEALTHY: &str = "NodeHealthy";

pub(crate) struct Member(pub Arc<Settings>);

impl Provider for Member {
    fn kind(&self) -> Kind {
        kinds::POOL_MACHINE
    }

    fn child_kinds(&self) -> &[Kind] {
        &machine::CHILD_KINDS
    }

    fn finalizer(&self) -> Option<&'static str> {
        Some(FINALIZER)
    }

    fn hold(&self, owner: &Key) -> Option<(String, &[Kind])> {
        Some((hold_finalizer(FINALIZER, owner), &machine::HELD_KINDS))
    }

    fn borrows_credentials(&self) -> bool {
        true
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let own: AzureMachinePoolMachineSpec = seen.owner.spec()?;
        let model: Option<Model> = seen.owner.meta.annotations.json(model::ANNOTATION);
        let Some((mut model, name)) = model.zip(text(&own.instance_id)) else {
            return instance_of_capzs(seen, text(&own.provider_id));
        };
        model.spec.provider_id.clone_from(&own.provider_id);
        let order = Order {
            spec: &model.spec,
            field: model::FIELD,
            name: name.to_owned(),
            location: &model.location,
            zone: text(&own.failure_domain),
            control_plane: false,
            siblings: None,
            image: image::Wish { version: text(&model.version), annotations: &Pairs::default() },
            bootstrap: text(&model.bootstrap),
            key_owner: &model.pool,
            secrets: &model.secrets(),
            terminate_notice: model.terminate_notice,
            deadline: SignedDuration::from_secs(model.deadlines.creation),
        };
        let mut plan = Plan::default();
        let standing = vm::plan(&Home::of(seen, &self.0)?, &order, &mut plan)?;
        plan.status["instanceName"] = name.into();
        plan.status["provisioningState"] = standing.state.into();
        plan.status["latestModelApplied"] = (!seen.owner.meta.annotations.has(OUTDATED)).into();
        if let Some(provider_id) = &standing.provider_id {
            let doubt = report_node(seen, Some(&model), provider_id, &mut plan);
            plan.entries
                .iter_mut()
                .filter(|it| it.id == standing.id)
                .for_each(|it| it.doubt = it.doubt.or(doubt));
        }
        plan.status = capaso_aso::without_empty_values(plan.status.take());
        Ok(plan)
    }

    /// Cluster API would keep the Machine of one that a user deletes.
    fn teardown(&self, seen: &Observed) -> Teardown {
        let machine = seen.owner.owner(&Kind::MACHINE).and_then(|key| seen.view.get(&key));
        Teardown { objects: machine.into_iter().collect(), ..machine::teardown(seen, &self.0) }
    }
}

/// An instance that its scale set made. Nothing can be done to it, so only its Node is reported.
fn instance_of_capzs(seen: &Observed, provider_id: Option<&str>) -> Result<Plan, Problem> {
    let message =
        "capaso did not make this machine, and leaves its instance alone; see its AzureMachinePool";
    let provider_id = provider_id.ok_or_else(|| Problem::missing("NotManaged", message))?;
    let mut plan = Plan::default();
    plan.status =
        json!({"ready": true, "initialization": {"provisioned": true}, "latestModelApplied": true});
    report_node(seen, None, provider_id, &mut plan);
    plan.status = capaso_aso::without_empty_values(plan.status.take());
    Ok(plan)
}

#[derive(Clone, Copy, PartialEq)]
enum Health {
    Ready,
    NotJoined,
    /// It has never been ready, as before a network plugin is installed.
    Starting,
    Lost,
    ShutDown,
    Removed,
}

impl Health {
    const UNWELL: [Self; 5] =
        [Self::NotJoined, Self::Starting, Self::Lost, Self::ShutDown, Self::Removed];

    fn state(self) -> Result<(), Problem> {
        Err(match self {
            Self::Ready => return Ok(()),
            Self::NotJoined => Problem::waiting("WaitingForNodeRef", "the VM has no Node yet"),
            Self::Starting => Problem::waiting("NodeProvisioning", "the Node is not ready yet"),
            Self::Lost => Problem::missing("NodeNotReady", "the Node is no longer ready"),
            Self::ShutDown => Problem::missing("NodeNotReady", "the VM has been stopped"),
            Self::Removed => Problem::missing("NodeNotFound", "the Node has been removed"),
        })
    }

    /// What the condition said before this pass.
    fn before(seen: &Observed) -> Self {
        let Some((healthy, message)) = seen.previous_condition(NODE_HEALTHY) else {
            return Self::NotJoined;
        };
        let said =
            Self::UNWELL.into_iter().find(|it| it.state().is_err_and(|it| it.message == message));
        if healthy { Self::Ready } else { said.unwrap_or(Self::NotJoined) }
    }

    fn after(self, node: Option<&Node>) -> Self {
        match (node, self) {
            (Some(node), _) if node.ready => Self::Ready,
            (Some(node), _) if node.shut_down => Self::ShutDown,
            (Some(_), Self::NotJoined | Self::Starting) => Self::Starting,
            (Some(_), _) => Self::Lost,
            (None, Self::NotJoined) => Self::NotJoined,
            (None, _) => Self::Removed,
        }
    }
}

/// Adds the Node to the status, and fails a machine that will not get a healthy one. Returns any
/// reason to doubt that the VM still exists.
fn report_node(
    seen: &Observed,
    model: Option<&Model>,
    provider_id: &str,
    plan: &mut Plan,
) -> Option<&'static str> {
    let (before, mut health): (Value, _) = (seen.owner.status(), Health::before(seen));
    for field in ["nodeRef", "version"] {
        plan.status[field] = before[field].clone();
    }
    let was_ready = health == Health::Ready;
    let kubeconfig = Kind::SECRET.key(seen.namespace(), &kubeconfig::name(seen));
    // While the cluster cannot be seen, nothing is concluded.
    let mut failure = None;
    if let Nodes::Synced(nodes) = seen.view.nodes_for(&kubeconfig, POOL_LABEL, provider_id) {
        let is_ours = |node: &Node| node.provider_id.eq_ignore_ascii_case(provider_id);
        // A Node is named for its VM, unless the bootstrap configuration says otherwise.
        let by_name = nodes.get_key_value(provider_id.rsplit('/').next().unwrap_or_default());
        let found = by_name.into_iter().chain(nodes.iter()).find(|(_, node)| is_ours(node));
        health = health.after(found.map(|(_, node)| node));
        if let Some((name, node)) = found {
            plan.status["nodeRef"] = json!({"apiVersion": "v1", "kind": "Node", "name": name});
            plan.status["version"] = json!(Some(&node.version).filter(|it| !it.is_empty()));
        }
        let since =
            seen.previous_transition(NODE_HEALTHY).filter(|_| !was_ready).unwrap_or(seen.now);
        if let Some((seconds, why)) = model.and_then(|it| patience(health, it)) {
            let due = since.checked_add(SignedDuration::from_secs(seconds)).ok();
            plan.wake_at = due.filter(|due| *due > seen.now);
            failure = due.filter(|due| *due <= seen.now).map(|_| why);
        }
    }
    plan.conditions.push((NODE_HEALTHY, health.state()));

    let failure = failure.or(before["failureMessage"].as_str());
    if let Some(message) = failure.filter(|_| plan.status["failureReason"].is_null()) {
        plan.status["failureReason"] = "UpdateError".into();
        plan.status["failureMessage"] = message.into();
        plan.conditions.push(("Replaced", Err(Problem::failed("Replacing", message))));
    }
    let is_well = health == Health::Ready && plan.status["failureReason"].is_null();
    plan.status["ready"] = (is_well && plan.status["ready"] == true).into();
    match health {
        Health::Lost | Health::ShutDown => Some("node-not-ready"),
        Health::Removed => Some("node-removed"),
        _ => None,
    }
}

/// For how many seconds a machine may stay so before it is replaced, and why it then is.
fn patience(health: Health, model: &Model) -> Option<(i64, &'static str)> {
    const EVICTED: &str = "the spot VM has been evicted, so it is replaced";
    let is_spot = model.spec.vm.spot_vm_options.is_some();
    match health {
        Health::NotJoined | Health::Removed => Some((
            model.deadlines.join,
            "the VM has had no Node for longer than capaso/join-deadline, so it is replaced; see its boot diagnostics",
        )),
        Health::ShutDown if is_spot => Some((0, EVICTED)),
        Health::Lost if is_spot => Some((model.deadlines.unready, EVICTED)),
        _ => None,
    }
}
