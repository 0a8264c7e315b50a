//! Security groups, and an object for each rule.
//!
//! No rule is inline. ASO reads a group's rules before each PUT and sends them back, so those that
//! the cloud provider adds for Services stay.

use std::ops::RangeInclusive;

use capaso_api::cluster::SecurityRule;
use capaso_aso::ArmId;
use capaso_aso::kind::{SECURITY_GROUP, SECURITY_RULE};
use capaso_plan::{Entry, Key, Kind, Observed, Problem};
use serde_json::{Value, json};

use super::draft::{Draft, Standing};
use super::subnet::{Attachment, attachments};
use super::{Role, Site, Subnet};
use crate::fields::{text, without_empty_text};
use crate::names::segment;
use crate::network::Place;

const CONDITION: &str = "SecurityGroupsReady";
const PRIORITIES: RangeInclusive<i64> = 100..=4096;

/// Azure lets one rule of a group have each direction and priority.
type Slot = (String, i64);

struct Rule {
    id: ArmId,
    spec: SecurityRule,
    /// Its path in the spec. A default rule has none.
    field: Option<String>,
}

impl Rule {
    fn slot(&self) -> Slot {
        let direction = text(&self.spec.direction).unwrap_or("Inbound");
        (direction.to_owned(), self.spec.priority.unwrap_or_default().into())
    }
}

pub(super) fn add(draft: &mut Draft, api_port: i32) -> Result<(), Problem> {
    for Attachment { id, subnets, users, .. } in attachments(draft, |it| &it.security_group) {
        let rules = rules(draft.site, id, &subnets, api_port)?;
        let spec = json!({"tags": draft.place.tags_of(Some(id.name()), None)});
        draft.attach(draft.place.in_group(SECURITY_GROUP, id, CONDITION, spec), users);

        let standing = draft.standing_for(SECURITY_GROUP, id, users);
        if standing == Standing::Brought {
            draft.unapplied.extend(rules.iter().filter_map(|rule| rule.field.clone()));
        }
        let priorities = priorities(draft, id, &rules);
        for (rule, priority) in rules.iter().zip(priorities) {
            draft.attach(entry(draft.place, rule, priority), standing);
        }
    }
    Ok(())
}

/// Refuses rules that cannot stand together, without knowing the API server's port.
pub(super) fn check(site: &Site) -> Result<(), Problem> {
    for id in site.subnets.iter().filter_map(|it| it.security_group.as_ref()) {
        let subnets = site.subnets.iter().filter(|it| it.security_group.as_ref() == Some(id));
        written(id, &subnets.collect::<Vec<_>>())?;
    }
    Ok(())
}

/// The rules of the groups that outlive the cluster. Another cluster's machines rely on them.
pub(super) fn staying_rules(seen: &Observed) -> Vec<Key> {
    let of_kind =
        |kind| seen.children.iter().filter(move |it| it.object.key.kind == Kind::aso(kind));
    let staying: Vec<_> = of_kind(SECURITY_GROUP).filter(|it| !seen.deletes(it)).collect();
    let rules = of_kind(SECURITY_RULE)
        .filter(|rule| staying.iter().any(|group| rule.id.parent().as_ref() == Some(&group.id)));
    rules.map(|rule| (*rule.object.key).clone()).collect()
}

fn entry(place: Place, rule: &Rule, priority: i64) -> Entry {
    let it = &rule.spec;
    let spec = without_empty_text(json!({
        "description": it.description,
        "access": it.action,
        "direction": rule.slot().0,
        "priority": priority,
        "protocol": it.protocol,
        "sourceAddressPrefix": it.source,
        "sourceAddressPrefixes": it.sources,
        "sourcePortRange": it.source_ports,
        "destinationAddressPrefix": it.destination,
        "destinationPortRange": it.destination_ports,
    }));
    place.part_of(SECURITY_GROUP, SECURITY_RULE, &rule.id, CONDITION, spec)
}

/// The rules of all subnets that name a group, and those that open a control plane.
fn rules(
    site: &Site,
    group: &ArmId,
    subnets: &[&Subnet],
    api_port: i32,
) -> Result<Vec<Rule>, Problem> {
    let mut rules = written(group, subnets)?;
    let home = site.control_plane_subnet().filter(|_| site.api.is_some());
    let Some(home) = home.filter(|it| it.security_group.as_ref() == Some(group)) else {
        return Ok(rules);
    };
    let defaults = [
        ("allow_ssh", "Allow SSH", 2200, 22),
        ("allow_apiserver", "Allow K8s API Server", 2201, api_port),
    ];
    for (name, description, priority, port) in defaults {
        let (id, port) = (group.nested("securityRules", name), Some(port.to_string()));
        let own = &home.spec.security_group.security_rules;
        if own.iter().any(|it| it.destination_ports == port) || rules.iter().any(|it| it.id == id) {
            continue;
        }
        let any = || Some("*".to_owned());
        let spec = SecurityRule {
            name: name.to_owned(),
            description: Some(description.to_owned()),
            protocol: "Tcp".to_owned(),
            priority: Some(priority),
            source: any(),
            source_ports: any(),
            destination: any(),
            destination_ports: port,
            ..SecurityRule::default()
        };
        push(&mut rules, Rule { id, spec, field: None })?;
    }
    Ok(rules)
}

fn written(group: &ArmId, subnets: &[&Subnet]) -> Result<Vec<Rule>, Problem> {
    // CAPZ ignores the rules of a bastion's subnet, so they must not open a group of machines.
    let has_machines = subnets.iter().any(|it| it.role != Role::Bastion);
    let mut rules: Vec<Rule> = Vec::new();
    for subnet in subnets.iter().filter(|it| it.role != Role::Bastion || !has_machines) {
        for (index, spec) in subnet.spec.security_group.security_rules.iter().enumerate() {
            let field = format!("{}.securityGroup.securityRules[{index}]", subnet.field);
            let id = group.nested("securityRules", segment(&format!("{field}.name"), &spec.name)?);
            if !spec.priority.is_some_and(|it| PRIORITIES.contains(&it.into())) {
                let remedy = "must be from 100 to 4096";
                return Err(Problem::invalid(format!("{field}.priority"), remedy));
            }
            match rules.iter().find(|other| other.id == id) {
                Some(other) if other.spec == *spec => {}
                Some(_) => {
                    let remedy =
                        format!("{} has another rule of this name; rename one", group.name());
                    return Err(Problem::invalid(format!("{field}.name"), remedy));
                }
                None => push(&mut rules, Rule { id, spec: spec.clone(), field: Some(field) })?,
            }
        }
    }
    Ok(rules)
}

fn push(rules: &mut Vec<Rule>, rule: Rule) -> Result<(), Problem> {
    let Some(other) = rules.iter().find(|other| other.slot() == rule.slot()) else {
        rules.push(rule);
        return Ok(());
    };
    let (field, rival) = match &rule.field {
        Some(field) => (field.as_str(), format!("rule {}", other.id.name())),
        None => (
            other.field.as_deref().unwrap_or_default(),
            format!("the default rule {}", rule.id.name()),
        ),
    };
    let (direction, priority) = rule.slot();
    let remedy = format!("{rival} is {direction} at {priority} too; give each its own priority");
    Err(Problem::invalid(format!("{field}.priority"), remedy))
}

/// The priority to send for each rule just now.
///
/// Rules are sent one by one, so one that is renamed, or that trades places with another, finds its
/// priority taken. It waits at the nearest free one, and so is in force all the while.
fn priorities(draft: &mut Draft, group: &ArmId, rules: &[Rule]) -> Vec<i64> {
    let slot = |it: &Value| Some((it["direction"].as_str()?.to_owned(), it["priority"].as_i64()?));
    let mut held: Vec<(&ArmId, Slot)> = Vec::new();
    for child in draft.seen.children.iter().filter(|it| it.id.parent().as_ref() == Some(group)) {
        let sent = child.is_owned().then(|| child.live_spec());
        let slots = sent.into_iter().chain(child.observed()).filter_map(|it| slot(&it));
        held.extend(slots.map(|slot| (&child.id, slot)));
    }
    let mut claimed: Vec<Slot> = rules.iter().map(Rule::slot).collect();
    let mut priorities = Vec::new();
    for rule in rules {
        let holder = |slot: &Slot| held.iter().find(|(id, it)| **id != rule.id && it == slot);
        let (direction, wanted) = rule.slot();
        let Some((other, _)) = holder(&rule.slot()) else {
            priorities.push(wanted);
            continue;
        };
        let nearby = (wanted..=*PRIORITIES.end()).chain((*PRIORITIES.start()..wanted).rev());
        let mut nearby = nearby.map(|priority| (direction.clone(), priority));
        let free = nearby.find(|slot| !claimed.contains(slot) && holder(slot).is_none());
        priorities.push(free.as_ref().map_or(wanted, |(_, priority)| *priority));
        claimed.extend(free);
        let message = format!(
            "rule {} gets priority {wanted} once rule {} has given that up",
            rule.id.name(),
            other.name()
        );
        draft.problems.push((CONDITION, Problem::waiting("Updating", message)));
    }
    priorities
}
