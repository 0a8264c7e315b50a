//! All the resources of one VM, in the order of their creation.

use std::sync::Arc;

use capaso_api::AzureMachineSpec;
use capaso_aso::kind::{AsoKind, VIRTUAL_MACHINE};
use capaso_aso::{ArmId, Outcome};
use capaso_plan::{Child, Claim, Entry, Intent, Kind, Observed, Plan, Problem};
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::home::Home;
use super::status::{self, Standing};
use super::{
    availability_set, bootstrap, disk, extension, image, network_interface, role_assignment,
    ssh_rule, virtual_machine,
};
use crate::cluster::public_ip;
use crate::limits::check_distinct;
use crate::names::{normalize, segment};
use crate::pins::Pins;
use crate::tags::{self, Tags};

/// What is asked for, by an AzureMachine or by a pool.
pub(crate) struct Order<'a> {
    pub spec: &'a AzureMachineSpec,
    /// Where the user wrote the description of the VM.
    pub field: &'static str,
    pub name: String,
    pub location: &'a str,
    pub zone: Option<&'a str>,
    pub control_plane: bool,
    /// The name of the machines that it would share an availability set with.
    pub siblings: Option<&'a str>,
    pub image: image::Wish<'a>,
    /// The name of the Secret with its bootstrap data, once there is one.
    pub bootstrap: Option<&'a str>,
    /// The name of the object that generates the SSH key, if the spec has none.
    pub key_owner: &'a str,
    /// What the names of its extensions' Secrets begin with.
    pub secrets: &'a str,
    /// In minutes.
    pub terminate_notice: Option<i64>,
    pub deadline: SignedDuration,
}

pub(super) struct Vm<'a> {
    pub seen: &'a Observed<'a>,
    pub home: &'a Home<'a>,
    pub order: &'a Order<'a>,
    pub spec: &'a AzureMachineSpec,
    pub id: ArmId,
    pub child: Option<Arc<Child>>,
    /// Azure has had it, so it is never created again.
    pub was_created: bool,
    pub tags: Tags,
    pub pins: Pins,
}

/// Adds the VM's resources, conditions and status to a plan.
pub(crate) fn plan(home: &Home, order: &Order, plan: &mut Plan) -> Result<Standing, Problem> {
    let (seen, spec) = (home.seen, order.spec);
    let name = segment("metadata.name", &order.name)?;
    let id = home.group.resource("Microsoft.Compute/virtualMachines", name);
    let child = seen.resource(&Kind::aso(VIRTUAL_MACHINE), &id);
    let was_created = spec.provider_id.is_some()
        || child.as_ref().is_some_and(|it| it.is_frozen() || it.has_reached_azure());
    let tags = home.tags_with(&spec.additional_tags);
    let mut vm =
        Vm { seen, home, order, spec, id, child, was_created, tags, pins: Pins::of(&seen.owner) };

    let data = bootstrap::custom_data(&mut vm, plan);
    let mut entries = Vec::new();
    let address = vm.public_ip()?;
    let rule = ssh_rule::entry(&mut vm)?;
    let nics = network_interface::entries(&mut vm, address.as_ref(), rule.as_ref(), plan)?;
    let set = availability_set::id(&mut vm)?;
    let mut machine = virtual_machine::entry(&mut vm, &nics, set.as_ref(), &data, plan)?;
    machine.doubt = extension::misses_its_vm(seen).then_some("extension");
    entries.extend(address.into_iter().chain(rule).chain(nics));
    entries.extend(set.map(|id| availability_set::entry(&vm, &id)).transpose()?.flatten());
    entries.push(machine);
    entries.extend(role_assignment::entry(&vm, plan)?);
    entries.extend(extension::entries(&mut vm)?);
    check_distinct(&entries)?;

    let credential = home.credential(&home.subscription, plan)?;
    let failed = status::has_failed_creation(seen);
    let obstacle = status::clash(&vm).or(data.err());
    for entry in &mut entries {
        if entry.credential.is_empty() {
            entry.credential.clone_from(&credential);
        }
        // An extension comes after the VM, so it can still be due.
        entry.sealed = failed || vm.is_gone() || (was_created && entry.kind != extension::KIND);
        if let Some(why) = obstacle.as_ref().filter(|_| !failed || vm.child_of(entry).is_none()) {
            entry.hold(why.clone());
        }
    }
    let standing = status::report(&vm, &entries, obstacle.as_ref(), plan);
    let disks = disk::entries(&vm);
    // A default binds only from the moment that something may be made with it.
    plan.pins.extend(if obstacle.is_none() { vm.pins.0 } else { Pins::of(&seen.owner).0 });
    plan.entries.extend(entries);
    plan.entries
        .extend(disks.into_iter().map(|disk| Entry { credential: credential.clone(), ..disk }));
    Ok(standing)
}

impl Vm<'_> {
    pub fn name(&self) -> &str {
        self.id.name()
    }

    /// Whether Azure has had it, and no longer has.
    pub fn is_gone(&self) -> bool {
        self.was_created && self.child.as_ref().is_some_and(|it| it.outcome == Outcome::NotFound)
    }

    pub fn child_of(&self, entry: &Entry) -> Option<&Arc<Child>> {
        self.seen.children.iter().find(|child| entry.is_for(child))
    }

    /// The value that was chosen at first use, or else the one that `choose` gives now. What that
    /// looks up wakes this machine only until then.
    pub fn pinned(
        &mut self,
        name: &str,
        choose: impl FnOnce(&Self) -> Result<String, Problem>,
    ) -> Result<String, Problem> {
        let value = match self.pins.0.get(name) {
            Some(pinned) => return Ok(pinned.clone()),
            None => choose(self)?,
        };
        self.pins.0.insert(name.to_owned(), value.clone());
        Ok(value)
    }

    /// A resource in the VM's group.
    pub fn in_group(
        &self,
        kind: AsoKind,
        id: &ArmId,
        condition: &'static str,
        role: Option<&str>,
        mut spec: Value,
    ) -> Entry {
        spec["location"] = self.order.location.into();
        spec["tags"] = json!(tags::of(self.seen.cluster_name(), Some(id.name()), role, &self.tags));
        resource(self.seen, kind, id, condition, spec)
    }

    pub fn edge_zone(&self) -> Value {
        json!(self.home.site().and_then(|site| site.spec.extended_location.as_ref()))
    }

    fn public_ip(&self) -> Result<Option<Entry>, Problem> {
        if self.spec.allocate_public_ip != Some(true) {
            return Ok(None);
        }
        let site = self.home.site().ok_or_else(|| {
            Problem::invalid("spec.allocatePublicIP", "is not available on AKS; remove it")
        })?;
        let mut entry =
            public_ip::entry(self.seen, site, &site.public_ip(&format!("pip-{}", self.name())));
        // See `resource`.
        entry.spec["owner"] = json!({"armId": self.home.group.as_str()});
        entry.prerequisites.clear();
        Ok(Some(entry))
    }

    /// Has an entry wait for resources of other owners. Once it is frozen their changes are no news.
    pub fn await_others(&self, entry: &mut Entry, others: impl IntoIterator<Item = ArmId>) {
        let is_frozen = self.child_of(entry).is_some_and(|it| it.is_frozen());
        if entry.intent == Intent::Once && !is_frozen && !self.was_created {
            entry.prerequisites.extend(others);
        }
    }
}

/// An entry that names its parent by ID. Named by its object, the parent would become a second
/// owner, and the garbage collector would then treat the two differently.
pub(crate) fn resource(
    seen: &Observed,
    kind: AsoKind,
    id: &ArmId,
    condition: &'static str,
    mut spec: Value,
) -> Entry {
    let parent = id.parent();
    spec["owner"] = json!({"armId": parent.as_ref().map(ArmId::as_str)});
    let name = match parent.filter(|_| !id.is_top_level()) {
        Some(parent) => format!("{}-{}", parent.name(), id.name()),
        None => id.name().to_owned(),
    };
    let claim = Claim::Tag(tags::owned(seen.cluster_name()));
    Entry { claim, condition, ..Entry::new(kind, normalize(&name), id.clone(), spec) }
}

/// How ASO's specs embed a reference to another resource.
pub(super) fn link(id: Option<&str>) -> Value {
    json!({"reference": capaso_aso::reference(id)})
}

/// An ID that the user gave at `field`, perhaps as a provider ID.
pub(super) fn given_id(field: &str, text: &str) -> Result<ArmId, Problem> {
    let path = text.strip_prefix("azure://").unwrap_or(text).trim_matches('/');
    ArmId::parse(&format!("/{path}")).ok_or_else(|| {
        Problem::invalid(field, format!("{text:?} is no Azure ID; give /subscriptions/…"))
    })
}
