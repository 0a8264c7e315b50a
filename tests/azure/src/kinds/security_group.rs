//! Network security groups and their rules. A group's PUT replaces its list of rules.

use serde_json::Value;

use super::{Kind, Style, inline};
use crate::id::Id;
use crate::json::{items, text};
use crate::message::Error;
use crate::store::Store;

pub const TYPE: &str = "Microsoft.Network/networkSecurityGroups";
pub const RULE_TYPE: &str = "Microsoft.Network/networkSecurityGroups/securityRules";

const RULES: &str = "securityRules";

/// What a rule needs either one of, or a list of, with the middle of the errors' codes.
const ONE_OR_LIST: [(&str, &str, &str); 4] = [
    ("sourceAddressPrefix", "sourceAddressPrefixes", "AddressPrefix"),
    ("destinationAddressPrefix", "destinationAddressPrefixes", "AddressPrefix"),
    ("sourcePortRange", "sourcePortRanges", "Ports"),
    ("destinationPortRange", "destinationPortRanges", "Ports"),
];

pub struct SecurityGroup;

impl Kind for SecurityGroup {
    fn style(&self) -> Style {
        Style::NETWORK_AT_REST
    }

    fn inline_children(&self) -> Option<&'static str> {
        Some(RULES)
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        store.get(id).map_or(Ok(()), super::check_idle)?;
        let rules = inline::listed(id, RULES, body);
        rules.iter().enumerate().try_for_each(|(position, (id, rule))| {
            check_rule(id, rule, rules[..position].iter().map(|(_, rule)| *rule))
        })
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        inline::write(store, id, RULES, &mut body);
        store.put(id, body);
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((400, "InUseNetworkSecurityGroupCannotBeDeleted"))
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        inline::show(store, id, RULES, body);
    }
}

pub struct SecurityRule;

impl Kind for SecurityRule {
    fn style(&self) -> Style {
        Style::NETWORK
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        store.get(&id.parent()).into_iter().chain(store.get(id)).try_for_each(super::check_idle)?;
        let others = store.children(&id.parent(), RULES).filter(|rule| rule.id != *id);
        check_rule(id, body, others.map(|rule| &rule.body))
    }
}

fn check_rule<'a>(
    id: &Id,
    body: &Value,
    mut others: impl Iterator<Item = &'a Value>,
) -> Result<(), Error> {
    let (name, rule) = (id.name(), &body["properties"]);
    if !rule["priority"].as_u64().is_some_and(|priority| (100..=4096).contains(&priority)) {
        let message = format!(
            "Security rule {name} has invalid Priority. Value provided: {} Allowed range 100-4096.",
            rule["priority"]
        );
        return Err(Error::new(400, "SecurityRuleInvalidPriority", message));
    }
    for (one, list, what) in ONE_OR_LIST {
        let code = match (text(&rule[one]).is_empty(), items(&rule[list]).is_empty()) {
            (true, true) => format!("SecurityRuleMissing{what}"),
            (false, false) => format!("SecurityRuleParameterContainsInvalid{what}"),
            _ => continue,
        };
        let message = format!("Security rule {id} must have exactly one of {one} and {list}.");
        return Err(Error::new(400, &code, message));
    }
    let same = |other: &Value, field: &str| other["properties"][field] == rule[field];
    match others.find(|other| same(other, "priority") && same(other, "direction")) {
        Some(other) => {
            let message = format!(
                "Security rule {name} conflicts with rule {}. Rules cannot have the same Priority \
                 and Direction.",
                text(&other["name"])
            );
            Err(Error::new(400, "SecurityRuleConflict", message))
        }
        None => Ok(()),
    }
}
