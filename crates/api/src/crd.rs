//! The CustomResourceDefinitions, as they are installed.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinition, JSONSchemaProps,
    JSONSchemaPropsOrArray, ValidationRule,
};
use kube::CustomResourceExt;

use crate::{
    AzureAsoManagedCluster, AzureAsoManagedControlPlane, AzureAsoManagedMachinePool, AzureCluster,
    AzureClusterIdentity, AzureMachine, AzureMachinePool, AzureMachinePoolMachine,
    AzureMachineTemplate, AzureManagedCluster, AzureManagedControlPlane, AzureManagedMachinePool,
    rules::{self, Scope},
    template,
};

/// Every kind, each followed by its ClusterClass template.
pub const KINDS: [&str; 19] = [
    "AzureClusterIdentity",
    "AzureManagedCluster",
    "AzureManagedClusterTemplate",
    "AzureManagedControlPlane",
    "AzureManagedControlPlaneTemplate",
    "AzureManagedMachinePool",
    "AzureManagedMachinePoolTemplate",
    "AzureASOManagedCluster",
    "AzureASOManagedClusterTemplate",
    "AzureASOManagedControlPlane",
    "AzureASOManagedControlPlaneTemplate",
    "AzureASOManagedMachinePool",
    "AzureASOManagedMachinePoolTemplate",
    "AzureCluster",
    "AzureClusterTemplate",
    "AzureMachine",
    "AzureMachineTemplate",
    "AzureMachinePool",
    "AzureMachinePoolMachine",
];

/// The kinds, with their templates, that make no sense without a spec.
const SPEC_IS_REQUIRED: [&str; 5] = [
    "AzureManagedControlPlane",
    "AzureManagedMachinePool",
    "AzureCluster",
    "AzureMachine",
    "AzureMachinePool",
];

/// The definitions of all kinds.
pub fn crds() -> Vec<CustomResourceDefinition> {
    KINDS.into_iter().filter_map(crd).collect()
}

/// The definition of one of [`KINDS`]. Its last version is the stored one.
pub fn crd(kind: &str) -> Option<CustomResourceDefinition> {
    let made = kind.strip_suffix("Template").filter(|_| KINDS.contains(&kind));
    let mut crd = match made {
        Some("AzureMachine") => AzureMachineTemplate::crd(),
        Some(made) => template::of(derived(made)?)?,
        None => derived(kind)?,
    };
    crd.spec.names.list_kind = Some(format!("{kind}List"));
    crd.spec.names.short_names.take_if(|names| names.is_empty());

    let version = crd.spec.versions.first_mut()?;
    version.additional_printer_columns = columns(kind);
    let root = version.schema.as_mut()?.open_api_v3_schema.as_mut()?;
    tidy(root);
    root.title = None;
    root.properties.get_or_insert_default().extend(header());
    if !SPEC_IS_REQUIRED.contains(&made.unwrap_or(kind)) {
        root.required = None;
    }
    let (spec, is_native) = (spec_in(root, kind)?, kind.starts_with("AzureASO"));
    if made.is_some() {
        // Patches run on the stored template, and may supply any field.
        spec.required = None;
    }
    add_rules(spec, kind);
    if !is_native {
        allow_nulls(spec);
    }

    if is_native {
        let mut older = version.clone();
        (older.name, older.storage, older.deprecated) = ("v1alpha1".into(), false, Some(true));
        older.deprecation_warning =
            Some(format!("write {kind} as v1beta1, which has the same fields"));
        crd.spec.versions.insert(0, older);
    }
    let versions: Vec<_> = crd.spec.versions.iter().map(|version| version.name.as_str()).collect();
    crd.metadata.labels = Some(
        [
            // The key names Cluster API's contract, and the value our versions that fulfil it.
            ("cluster.x-k8s.io/v1beta2".into(), versions.join("_")),
            // clusterctl merges labels, so CAPZ's claim to the older contract has to be cancelled.
            ("cluster.x-k8s.io/v1beta1".into(), String::new()),
        ]
        .into(),
    );
    Some(crd)
}

/// Where the fields that rules judge are, from the root of an object.
pub fn spec_path(kind: &str) -> &'static str {
    if kind.ends_with("Template") { "spec.template.spec" } else { "spec" }
}

pub(crate) fn spec_in<'a>(
    root: &'a mut JSONSchemaProps,
    kind: &str,
) -> Option<&'a mut JSONSchemaProps> {
    spec_path(kind)
        .split('.')
        .try_fold(root, |schema, name| schema.properties.as_mut()?.get_mut(name))
}

fn derived(kind: &str) -> Option<CustomResourceDefinition> {
    Some(match kind {
        "AzureClusterIdentity" => AzureClusterIdentity::crd(),
        "AzureManagedCluster" => AzureManagedCluster::crd(),
        "AzureManagedControlPlane" => AzureManagedControlPlane::crd(),
        "AzureManagedMachinePool" => AzureManagedMachinePool::crd(),
        "AzureASOManagedCluster" => AzureAsoManagedCluster::crd(),
        "AzureASOManagedControlPlane" => AzureAsoManagedControlPlane::crd(),
        "AzureASOManagedMachinePool" => AzureAsoManagedMachinePool::crd(),
        "AzureCluster" => AzureCluster::crd(),
        "AzureMachine" => AzureMachine::crd(),
        "AzureMachinePool" => AzureMachinePool::crd(),
        "AzureMachinePoolMachine" => AzureMachinePoolMachine::crd(),
        _ => return None,
    })
}

/// The classic kinds keep CAPZ's columns, which scripts may cut by position.
fn columns(kind: &str) -> Option<Vec<Column>> {
    let cluster = column("Cluster", r".metadata.labels.cluster\.x-k8s\.io/cluster-name");
    let age = Column { type_: "date".into(), ..column("Age", ".metadata.creationTimestamp") };
    let of_ready =
        |name, field| column(name, &format!(".status.conditions[?(@.type=='Ready')].{field}"));
    let (ready, reason) = (of_ready("Ready", "status"), of_ready("Reason", "reason"));
    let severity = of_ready("Severity", "severity");
    let message = Column { priority: Some(1), ..of_ready("Message", "message") };
    let version = column("Version", ".status.version");
    let replicas = Column { type_: "integer".into(), ..column("Replicas", ".status.replicas") };
    let wide = |column: Column| Column { priority: Some(1), ..column };
    let detail = |name, json_path| wide(column(name, json_path));
    let owner = |kind| {
        wide(column(kind, &format!(r#".metadata.ownerReferences[?(@.kind=="{kind}")].name"#)))
    };
    let (flag, state) =
        (column("Ready", ".status.ready"), column("State", ".status.provisioningState"));
    Some(match kind {
        "AzureClusterIdentity" => vec![column("Type", ".spec.type"), age],
        "AzureManagedCluster" => vec![cluster, flag, age],
        "AzureManagedControlPlane" => vec![cluster, ready, severity, reason, message, age],
        "AzureManagedMachinePool" => {
            vec![cluster, ready, severity, reason, message, age, column("Mode", ".spec.mode")]
        }
        "AzureASOManagedCluster" => vec![cluster, ready, reason, message, age],
        "AzureASOManagedControlPlane" => vec![cluster, ready, reason, version, message, age],
        "AzureASOManagedMachinePool" => {
            vec![cluster, ready, reason, replicas, version, message, age]
        }
        "AzureCluster" => vec![
            cluster,
            ready,
            reason,
            message,
            detail("Resource Group", ".spec.resourceGroup"),
            detail("SubscriptionID", ".spec.subscriptionID"),
            detail("Location", ".spec.location"),
            detail("Endpoint", ".spec.controlPlaneEndpoint.host"),
            age,
        ],
        "AzureMachine" => vec![
            wide(cluster),
            ready,
            severity,
            reason,
            message,
            column("State", ".status.vmState"),
            owner("Machine"),
            detail("VM ID", ".spec.providerID"),
            detail("VM Size", ".spec.vmSize"),
            age,
        ],
        "AzureMachinePool" => vec![
            column("Replicas", ".status.replicas"),
            flag,
            state,
            wide(cluster),
            owner("MachinePool"),
            detail("VMSS ID", ".spec.providerID"),
            detail("VM Size", ".spec.template.vmSize"),
            age,
        ],
        "AzureMachinePoolMachine" => {
            vec![version, flag, state, wide(cluster), detail("VMSS VM ID", ".spec.providerID"), age]
        }
        _ => return None,
    })
}

fn column(name: &str, json_path: &str) -> Column {
    Column {
        name: name.into(),
        json_path: json_path.into(),
        type_: "string".into(),
        ..Column::default()
    }
}

/// The API server needs none of these, but editors that check a file against the schema do.
fn header() -> [(String, JSONSchemaProps); 3] {
    [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")].map(|(name, type_)| {
        let schema = JSONSchemaProps { type_: Some(type_.into()), ..JSONSchemaProps::default() };
        (name.into(), schema)
    })
}

/// Rules sit on `spec`, so the API server skips them when an update leaves it unchanged.
fn add_rules(spec: &mut JSONSchemaProps, kind: &str) {
    let scope = Scope { schema: spec, new: "self", old: "oldSelf", sees_nulls: false };
    let rules: Vec<_> = rules::of(kind)
        .in_schema
        .into_iter()
        .map(|rule| ValidationRule {
            rule: scope.expand(&rule.check),
            field_path: rule.path.strip_prefix(spec_path(kind)).map(Into::into),
            message: Some(rule.message),
            ..ValidationRule::default()
        })
        .collect();
    spec.x_kubernetes_validations = (!rules.is_empty()).then_some(rules);
}

/// Server-side apply refuses a null, such as Helm leaves, unless the field is nullable or has a
/// default. With CAPZ, the pass through its webhook drops the null.
fn allow_nulls(block: &mut JSONSchemaProps) {
    // Cluster API reads these, and the controller writes them.
    const NEVER_NULL: [&str; 3] = ["controlPlaneEndpoint", "providerID", "providerIDList"];
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut block.items {
        allow_nulls(item);
    }
    let fields = block.properties.iter_mut().flatten();
    for (name, field) in fields.filter(|(name, _)| !NEVER_NULL.contains(&name.as_str())) {
        allow_nulls(field);
        let is_required = block.required.iter().flatten().any(|required| required == name);
        // No enumeration takes a null. Left as it is, one at least loses it in a client-side apply.
        if !is_required && field.default.is_none() && field.enum_.is_none() {
            field.nullable = Some(true);
        }
    }
}

fn tidy(schema: &mut JSONSchemaProps) {
    schema.nullable = None;
    if let Some(values) = &mut schema.enum_ {
        values.retain(|value| !value.0.is_null());
    }
    if let Some(text) = &mut schema.description {
        *text = text.replace('\n', " ");
    }
    schema.properties.iter_mut().flat_map(|fields| fields.values_mut()).for_each(tidy);
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        tidy(item);
    }
}
