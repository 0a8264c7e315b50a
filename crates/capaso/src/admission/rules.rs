//! Runs the CEL of a CRD and of its policies.
//!
//! kube-cel supplies Kubernetes' functions. Its own evaluators know neither a policy's variables
//! nor that the server spares a spec which has not changed.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use capaso_api::KINDS;
use kube_cel::{
    KubeCelExt,
    cel::{self, Context, Program, ResolveResult},
};
use serde_json::{Value, json};

use super::{Finding, list, schema_of, text};

pub fn check(crd: &Value, object: &Value, old: Option<&Value>) -> Vec<Finding> {
    let mut functions = Context::default().with_all();
    // Only the server's type checker has a use for it.
    functions.add_function("dyn", |value: cel::Value| -> ResolveResult { Ok(value) });

    let mut findings = check_spec(&functions, crd, object, old);
    if let Some(policy) = policy_of(text(object, "/kind")) {
        findings.extend(check_policy(&functions, policy, object, old));
    }
    findings
}

fn policy_of(kind: &str) -> Option<&'static Value> {
    static POLICIES: [OnceLock<Option<Value>>; KINDS.len()] =
        [const { OnceLock::new() }; KINDS.len()];
    let (_, policy) = KINDS.iter().zip(&POLICIES).find(|(known, _)| **known == kind)?;
    policy.get_or_init(|| capaso_api::policy(kind).map(|[policy, _binding]| policy)).as_ref()
}

fn check_spec(
    functions: &Context,
    crd: &Value,
    object: &Value,
    old: Option<&Value>,
) -> Vec<Finding> {
    let root = capaso_api::spec_path(text(object, "/kind"));
    let pointer = |step: &str| format!(".{root}").replace('.', step);
    let (spec, old_spec) =
        (object.pointer(&pointer("/")), old.and_then(|old| old.pointer(&pointer("/"))));
    let Some(schema) = schema_of(crd, object).filter(|_| spec.is_some() && spec != old_spec) else {
        return Vec::new();
    };
    let mut context = functions.new_inner_scope();
    context.add_variable_from_value("self", to_cel(spec));
    context.add_variable_from_value("oldSelf", to_cel(old_spec));
    list(schema, &format!("{}/x-kubernetes-validations", pointer("/properties/")))
        .iter()
        .filter(|rule| old_spec.is_some() || !text(rule, "/rule").contains("oldSelf"))
        .filter_map(|rule| {
            let path = format!("{root}{}", text(rule, "/fieldPath"));
            judge(&context, text(rule, "/rule"), &path, text(rule, "/message"))
        })
        .collect()
}

fn check_policy(
    functions: &Context,
    policy: &Value,
    object: &Value,
    old: Option<&Value>,
) -> Vec<Finding> {
    let mut context = functions.new_inner_scope();
    context.add_variable_from_value("object", to_cel(Some(object)));
    context.add_variable_from_value("oldObject", to_cel(old));
    context.add_variable_from_value("request", to_cel(Some(&json!({"dryRun": false}))));
    for condition in list(policy, "/spec/matchConditions") {
        if evaluate(&context, text(condition, "/expression")) == Ok(false.into()) {
            return Vec::new();
        }
    }
    // A variable that fails stays undefined. As on the server, only a rule that reads it fails.
    let mut variables = HashMap::new();
    for variable in list(policy, "/spec/variables") {
        if let Ok(value) = evaluate(&context, text(variable, "/expression")) {
            variables.insert(text(variable, "/name").to_owned(), value);
        }
        context.add_variable_from_value("variables", variables.clone());
    }
    list(policy, "/spec/validations")
        .iter()
        .filter_map(|rule| {
            let (path, message) = text(rule, "/message").split_once(": ").unwrap_or_default();
            judge(&context, text(rule, "/expression"), path, message)
        })
        .collect()
}

fn judge(context: &Context, rule: &str, path: &str, message: &str) -> Option<Finding> {
    match evaluate(context, rule) {
        Ok(cel::Value::Bool(true)) => None,
        Ok(_) => Some(Finding::new(path, message)),
        Err(error) => Some(Finding::new(path, format!("could not be checked: {error}"))),
    }
}

fn evaluate(context: &Context, expression: &str) -> Result<cel::Value, String> {
    // Parsing costs far more than running, and a file may hold thousands of objects.
    static PROGRAMS: LazyLock<Mutex<HashMap<String, Arc<Program>>>> = LazyLock::new(Mutex::default);
    let mut programs = PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner);
    let program = match programs.get(expression) {
        Some(program) => program.clone(),
        None => {
            let program =
                Arc::new(Program::compile(expression).map_err(|error| error.to_string())?);
            programs.insert(expression.into(), program.clone());
            program
        }
    };
    drop(programs);
    program.execute(context).map_err(|error| error.to_string())
}

/// Whole numbers must be `int`, as on the server. serde would make `uint` of the positive ones.
fn to_cel(value: Option<&Value>) -> cel::Value {
    match value {
        None | Some(Value::Null) => cel::Value::Null,
        Some(Value::Bool(flag)) => (*flag).into(),
        Some(Value::Number(number)) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        Some(Value::String(text)) => text.as_str().into(),
        Some(Value::Array(items)) => items.iter().map(Some).map(to_cel).collect::<Vec<_>>().into(),
        Some(Value::Object(fields)) => {
            let fields = fields.iter().map(|(name, field)| (name.clone(), to_cel(Some(field))));
            fields.collect::<HashMap<_, _>>().into()
        }
    }
}
