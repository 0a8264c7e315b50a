//! AzureMachinePool: a Flexible scale set without a VM profile, and one pool machine for each VM.
//!
//! ASO can neither list the instances of a scale set nor delete a chosen one. So each VM is made
//! by its own [`member`], and the pool only decides which there are.

pub(crate) mod member;
mod model;
mod place;
mod rollout;
mod roster;
mod status;

use std::collections::HashMap;
use std::sync::Arc;

use capaso_api::AzureMachinePoolSpec;
use capaso_aso::kind::{SCALE_SET, USER_IDENTITY};
use capaso_aso::{ArmId, Policy};
use capaso_plan::{Key, Kind, Object, Observed, Plan, Problem, Provider, Teardown, digest};
use serde_json::{Map, Value, json};

use self::model::Model;
use self::rollout::{MOST_MACHINES, Member, Wish};
use self::roster::Instance;
use crate::aks::Pool as Pair;
use crate::identity::hold_finalizer;
use crate::machine::home::Home;
use crate::machine::{self, azure_json, capacity, extension};
use crate::pins::Pins;
use crate::{Settings, kinds, ssh};

/// CAPZ's, though it is Cluster API's own name.
const FINALIZER: &str = "machinepool.cluster.x-k8s.io";
/// The pin of the next machine's number. None is used twice, since its Node may linger.
const NEXT: &str = "nextInstance";
/// The pin of a digest of what the pool asked for when its scale set was frozen.
const FOUND_AS: &str = "foundAs";

static CHILD_KINDS: [Kind; 2] = [Kind::aso(SCALE_SET), Kind::aso(USER_IDENTITY)];

pub(crate) struct Pool(pub Arc<Settings>);

impl Provider for Pool {
    fn kind(&self) -> Kind {
        kinds::AZURE_MACHINE_POOL
    }

    fn child_kinds(&self) -> &[Kind] {
        &CHILD_KINDS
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

    fn has_been_run(&self, object: &Object) -> bool {
        object.spec().is_ok_and(|spec: AzureMachinePoolSpec| spec.provider_id.is_some())
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let spec: AzureMachinePoolSpec = seen.owner.spec()?;
        machine::check(model::FIELD, &spec.template.vm)?;
        let (home, pair) = (Home::of(seen, &self.0)?, Pair::of(seen, seen.owner.clone())?);
        let wish = wish(&spec, &pair)?;
        let mut plan = Plan::default();
        azure_json::add(&home, &spec.identities, &mut plan)?;

        let name = place::name(&seen.owner.key.name, &spec);
        let place = place::plan(&home, &spec, &name, &pair.wish.failure_domains, &mut plan)?;
        let model =
            Model::of(&seen.owner, &spec, &pair.wish, place.id.as_ref().map(ArmId::to_string))?;
        plan.secrets.extend(extension::secrets(
            &home,
            &with_secrets(&model, &spec),
            &model.secrets(),
        ));
        ssh::generate_if_needed(seen, &spec.template.vm, &mut plan);

        let mut instances = roster::of(seen);
        order(&mut instances, &spec.strategy.rolling_update.delete_policy);
        let members = self.standings(&instances, &model, &place.zones, &mut plan);
        // A new pool's machines can begin with their interfaces, while its scale set is being made.
        let is_new = spec.provider_id.is_none() && spec.provider_id_list.is_empty();
        let placed = place
            .state
            .clone()
            .or_else(|why| if is_new && why.reason == "Creating" { Ok(()) } else { Err(why) });
        let can_go_on = placed.and_then(|()| check_inputs(seen, &pair, &model));
        let number = next_number(seen, &instances, &mut plan);
        if can_go_on.is_ok() {
            let step = rollout::next(&members, wish);
            let leaving = step.remove.iter().filter_map(|at| instances.get(*at)?.handle());
            leaving.for_each(|object| plan.delete(object));
            let staying = instances.iter().zip(&members).enumerate();
            let staying = staying
                .filter(|(at, (_, it))| it.current && !it.leaving && !step.remove.contains(at));
            let zones = staying.filter_map(|(_, (it, _))| it.spec.failure_domain.as_deref());
            let zones = spread(step.add, &place.zones, zones.collect());
            for (count, zone) in (0..).zip(zones) {
                let number = number.saturating_add(count);
                let name = roster::numbered(&name, number);
                plan.objects.push(roster::manifest(seen, &model, &name, number, zone));
            }
        }

        let can_go_on = match place.has_profile {
            true => can_go_on.or_else(|frozen| {
                is_as_found(seen, &spec, &model, wish, &mut plan).then_some(()).ok_or(frozen)
            }),
            false => can_go_on,
        };
        plan.pins.extend(Pins::of(&seen.owner).0.remove_entry(FOUND_AS));
        status::report(seen, &spec, &instances, &members, wish, &place, &mut plan);
        plan.conditions.push((place::RUNNING, can_go_on));
        plan.status["image"] = json!(model.spec.vm.image);
        plan.status["version"] = json!(model.version);
        capacity::report(&home, &spec.location, &spec.template.vm, &mut plan)?;
        plan.status = capaso_aso::without_empty_values(plan.status.take());
        Ok(plan)
    }

    fn teardown(&self, seen: &Observed) -> Teardown {
        let instances = roster::of(seen);
        // The words do not count them, since each change here wakes all that are going.
        let waiting =
            Problem::waiting("Deleting", "waiting for its machines to be drained and deleted");
        Teardown {
            objects: instances.iter().filter_map(Instance::handle).cloned().collect(),
            after: instances.iter().any(|it| it.object.is_some()).then_some(waiting),
            ..machine::teardown(seen, &self.0)
        }
    }
}

impl Pool {
    /// How each machine stands. One that is not as the spec says is told so, for its status.
    fn standings(
        &self,
        instances: &[Instance],
        model: &Model,
        zones: &[String],
        plan: &mut Plan,
    ) -> Vec<Member> {
        let mut verdicts: HashMap<&str, bool> = HashMap::new();
        let standings = instances.iter().map(|instance| {
            let in_zone = instance
                .spec
                .failure_domain
                .as_ref()
                .map_or(zones.is_empty(), |it| zones.contains(it));
            let current = instance.model().is_none_or(|stored| {
                in_zone && *verdicts.entry(stored).or_insert_with(|| model.is_met_by(stored))
            });
            let member = instance.standing(current || self.0.keep_old_pool_machines);
            if let Some(object) =
                instance.object.as_ref().filter(|_| instance.machine.is_some() && !member.leaving)
            {
                plan.edit(object, &[(member::OUTDATED, (!current).then_some("true"))], &Map::new());
            }
            member
        });
        standings.collect()
    }
}

/// Whether a scale set that makes its own instances is still all that is asked for.
fn is_as_found(
    seen: &Observed,
    spec: &AzureMachinePoolSpec,
    model: &Model,
    wish: Wish,
    plan: &mut Plan,
) -> bool {
    let written: Value = seen.owner.spec().unwrap_or_default();
    let asked = digest(&[&json!([written["template"], model.version]).to_string()]);
    let found_as = Pins::of(&seen.owner).0.remove(FOUND_AS).unwrap_or_else(|| asked.clone());
    plan.pins.insert(FOUND_AS.to_owned(), found_as.clone());
    found_as == asked && wish.replicas == spec.provider_id_list.len()
}

fn with_secrets(model: &Model, spec: &AzureMachinePoolSpec) -> capaso_api::AzureMachineSpec {
    capaso_api::AzureMachineSpec { vm: spec.template.vm.clone(), ..model.spec.clone() }
}

fn wish(spec: &AzureMachinePoolSpec, pair: &Pair) -> Result<Wish, Problem> {
    let replicas = usize::try_from(pair.wish.replicas.unwrap_or(1)).unwrap_or_default();
    if replicas > MOST_MACHINES {
        let field = format!("spec.replicas of {}", pair.machine_pool.key);
        let remedy = format!(
            "is {replicas}, and Azure allows {MOST_MACHINES} VMs in a scale set; use several pools"
        );
        return Err(Problem::invalid(field, remedy));
    }
    let version =
        pair.version().and_then(|it| it.strip_prefix("1.")?.split('.').next()?.parse().ok());
    if version.is_some_and(|minor: u32| minor < 26) {
        let field = format!("spec.template.spec.version of {}", pair.machine_pool.key);
        return Err(Problem::invalid(field, "must be v1.26 or later, for a Flexible scale set"));
    }
    let rolling = &spec.strategy.rolling_update;
    let hundredths = |name: &str, value: Value| {
        let percent = value.as_str().and_then(|it| it.strip_suffix('%')?.parse::<u16>().ok());
        let count =
            value.as_u64().and_then(|it| usize::try_from(it).ok()).map(|it| it.saturating_mul(100));
        count.or(percent.map(|it| usize::from(it) * replicas)).ok_or_else(|| {
            let field = format!("spec.strategy.rollingUpdate.{name}");
            Problem::invalid(field, "must be a number of machines, or a percentage such as 25%")
        })
    };
    let manager = pair.machine_pool.annotation("cluster.x-k8s.io/replicas-managed-by");
    Ok(Wish {
        replicas,
        surge: hundredths("maxSurge", json!(rolling.max_surge))?.div_ceil(100),
        unavailable: hundredths("maxUnavailable", json!(rolling.max_unavailable))? / 100,
        may_choose: manager.is_none_or(|it| it == "false"),
    })
}

fn check_inputs(seen: &Observed, pair: &Pair, model: &Model) -> Result<(), Problem> {
    if pair.machine_pool.meta.deleting {
        return Err(Problem::waiting("Deleting", "its MachinePool is being deleted"));
    }
    if seen.inherited_policy() == Policy::Skip {
        return Err(Problem::missing(
            "Skipped",
            "its reconcile policy is skip, so no machine comes or goes",
        ));
    }
    let waiting = Problem::waiting("WaitingForBootstrapData", "waiting for the bootstrap provider");
    model.bootstrap.as_ref().map(drop).ok_or(waiting)
}

/// Puts machines that are oldest first into the order in which a delete policy removes them.
fn order(instances: &mut [Instance], policy: &str) {
    match policy {
        "Newest" => instances.reverse(),
        "Random" => instances.sort_by_cached_key(|it| digest(&[&it.name])),
        _ => {}
    }
}

/// A zone for each of `count` new machines, always the emptiest.
fn spread<'a>(count: usize, zones: &'a [String], taken: Vec<&str>) -> Vec<Option<&'a str>> {
    let mut filled: Vec<(usize, &str)> =
        zones.iter().map(|zone| (taken.iter().filter(|it| *it == zone).count(), &**zone)).collect();
    let next = |_| {
        let emptiest = filled.iter_mut().min()?;
        emptiest.0 += 1;
        Some(emptiest.1)
    };
    (0..count).map(next).collect()
}

/// The number of the next machine. Its pin follows the machines that capaso has made: were it to go
/// ahead of them, a crash in between would skip a number each time, and make no machine.
fn next_number(seen: &Observed, instances: &[Instance], plan: &mut Plan) -> u64 {
    let after = |it: &Instance| Some(roster::number(&it.name)? + 1);
    let pinned: Option<u64> = Pins::of(&seen.owner).0.get(NEXT).and_then(|it| it.parse().ok());
    let ours = instances.iter().filter(|it| it.model().is_some());
    let pin = ours.filter_map(after).chain(pinned).max();
    plan.pins.extend(pin.map(|it| (NEXT.to_owned(), it.to_string())));
    instances.iter().filter_map(after).chain(pin).max().unwrap_or_default()
}

pub(crate) fn check(spec: &AzureMachinePoolSpec) -> Result<(), Problem> {
    machine::check(model::FIELD, &spec.template.vm)
}
