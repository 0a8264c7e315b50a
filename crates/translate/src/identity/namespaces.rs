//! `allowedNamespaces`. Only `{}` allows all; an empty list or an empty selector allows none.

use capaso_api::{AllowedNamespaces, LabelSelector};
use capaso_plan::{Kind, Observed, Pairs};

pub(super) fn allows(seen: &Observed, allowed: Option<&AllowedNamespaces>) -> bool {
    let Some(AllowedNamespaces { list, selector }) = allowed else { return false };
    let selected = |selector: &LabelSelector| {
        let namespace = seen.view.get(&Kind::NAMESPACE.key("", seen.namespace()));
        namespace.is_some_and(|namespace| selects(selector, &namespace.meta.labels))
    };
    (list.is_none() && selector.is_none())
        || list.iter().flatten().any(|name| name == seen.namespace())
        || selector.as_ref().is_some_and(selected)
}

/// A requirement that Kubernetes would call invalid matches nothing.
fn selects(selector: &LabelSelector, labels: &Pairs) -> bool {
    let LabelSelector { match_labels, match_expressions } = selector;
    let mut requirements = match_expressions.iter().map(|it| {
        let value = labels.get(&it.key);
        let listed = it.values.iter().any(|candidate| Some(candidate.as_str()) == value);
        match (it.operator.as_str(), it.values.is_empty()) {
            ("In", false) => listed,
            ("NotIn", false) => !listed,
            ("Exists", true) => value.is_some(),
            ("DoesNotExist", true) => value.is_none(),
            _ => false,
        }
    });
    !(match_labels.is_empty() && match_expressions.is_empty())
        && match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
        && requirements.all(|met| met)
}
