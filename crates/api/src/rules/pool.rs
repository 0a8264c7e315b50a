//! The rules of AzureMachinePool and its machines. A pool's template may change: that is a rollout.

use super::{IMMUTABLE, Rule, Rules, between, rule, vm};

pub fn rules() -> Rules {
    // The `$` that ends a pattern stays as it is.
    let in_template = |rule: Rule| Rule {
        path: rule.path.replacen("spec.", "spec.template.", 1),
        check: rule.check.replace('$', "$template.").replace("$template.'", "$'"),
        ..rule
    };
    let in_schema = [
        between("template.terminateNotificationTimeout", 5, 15),
        vm::bootstrap_check("template.disableVMBootstrapExtension"),
        immutable_once_named("systemAssignedIdentityRole.name"),
    ];
    let pace = rule(
        "strategy.rollingUpdate",
        "[$strategy.rollingUpdate].all(it, it.maxSurge ?? 1 != 0 || it.maxUnavailable ?? 0 != 0)",
        "no machine could ever be replaced; raise maxSurge or maxUnavailable above 0",
    );
    let in_policy = vm::in_policy().into_iter().map(in_template);
    Rules {
        in_schema: vm::in_schema().into_iter().map(in_template).chain(in_schema).collect(),
        in_policy: in_policy.chain(vm::identities()).chain([pace]).collect(),
        variables: Vec::new(),
    }
}

pub fn machine_rules() -> Rules {
    let check = "$old.providerID == '' || $providerID == $old.providerID";
    Rules { in_schema: vec![rule("providerID", check, IMMUTABLE)], ..Rules::default() }
}

/// The name may go, along with the identity.
fn immutable_once_named(field: &str) -> Rule {
    rule(
        field,
        format!("${field} == '' || $old.{field} == '' || ${field} == $old.{field}"),
        IMMUTABLE,
    )
}
