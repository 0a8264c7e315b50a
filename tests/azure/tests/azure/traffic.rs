//! Replays exchanges with real Azure, and compares the answers.

use std::collections::{BTreeSet, HashMap};

use simulated_azure::Guard;

use super::*;

/// The collections of the modelled types. Each must be met in the traffic.
const MODELLED: [&str; 29] = [
    "agentpools",
    "availabilitysets",
    "bastionhosts",
    "disks",
    "extensions",
    "fleets",
    "inboundnatrules",
    "loadbalancers",
    "maintenanceconfigurations",
    "managedclusters",
    "members",
    "natgateways",
    "networkinterfaces",
    "networksecuritygroups",
    "privatednszones",
    "privateendpoints",
    "publicipaddresses",
    "resourcegroups",
    "roleassignments",
    "routes",
    "routetables",
    "securityrules",
    "subnets",
    "userassignedidentities",
    "virtualmachines",
    "virtualmachinescalesets",
    "virtualnetworklinks",
    "virtualnetworkpeerings",
    "virtualnetworks",
];

/// Fields that must equal Azure's, case aside, wherever they are in a body.
const EQUAL: &[&str] = &[
    "addressPrefix",
    "addressPrefixes",
    "clusterResourceId",
    "code",
    "computerName",
    "count",
    "createOption",
    "deleteOption",
    "diskState",
    "dnsPrefix",
    "dnsServiceIP",
    "enabled",
    "enableRBAC",
    "extensionType",
    "id",
    "keyData",
    "kubernetesVersion",
    "loadBalancerSku",
    "location",
    "maxPods",
    "mode",
    "name",
    "networkPlugin",
    "networkPluginMode",
    "nodeLabels",
    "nodeResourceGroup",
    "nodeTaints",
    "orchestratorVersion",
    "osDiskSizeGB",
    "osDiskType",
    "osSKU",
    "osType",
    "outboundType",
    "peeringState",
    "podCidr",
    "primary",
    "privateEndpointNetworkPolicies",
    "privateIPAddress",
    "privateIPAddressVersion",
    "provisioningState",
    "releaseTrain",
    "resourceId",
    "scaleDownMode",
    "serviceCidr",
    "status",
    "tags",
    "tier",
    "type",
    "utcOffset",
    "virtualNetworkLinkState",
    "vmSize",
];

/// Fields whose values Azure makes up, or that change with time. They must be there when Azure's are.
const PRESENT: &[&str] = &[
    "adminPassword",
    "clientId",
    "currentKubernetesVersion",
    "currentOrchestratorVersion",
    "currentVersion",
    "fqdn",
    "inboundNatRules",
    "issuerURL",
    "networkInterfaces",
    "objectId",
    "principalId",
    "privateFQDN",
    "routes",
    "securityRules",
    "tenantId",
    "vmId",
];

/// The objects and lists that are searched for those fields.
const SEARCHED: &[&str] = &[
    "addressSpace",
    "agentPoolProfiles",
    "aksAssignedIdentity",
    "frontendIPConfigurations",
    "identity",
    "identityProfile",
    "ipConfigurations",
    "kubeletidentity",
    "linuxProfile",
    "maintenanceWindow",
    "manualPrivateLinkServiceConnections",
    "networkProfile",
    "oidcIssuerProfile",
    "osProfile",
    "powerState",
    "privateLinkServiceConnectionState",
    "privateLinkServiceConnections",
    "properties",
    "publicKeys",
    "servicePrincipalProfile",
    "sku",
    "ssh",
    "subnet",
    "subnets",
];

/// Just after a deletion Azure's 404 has one code or another: the same traffic also has ours for
/// a deleted cluster, and for a child in a deleted group. ASO reads only the status.
/// An identity's `Location` leads to no operation, and a policy gave the scale set an identity.
const INCONSISTENT: [&str; 7] = [
    r#"aks-preview.jsonl:45: error is "NotFound" in Azure and "ResourceNotFound" here"#,
    r#"fleet.jsonl:40: error is "ParentResourceNotFound" in Azure and "ResourceGroupNotFound" here"#,
    r#"private-endpoint.jsonl:43: error is "ResourceNotFound" in Azure and "ResourceGroupNotFound" here"#,
    "role-assignment.jsonl:3: operation headers is [false,true] in Azure and [false,false] here",
    r#"scale-set.jsonl:33: .identity.type is "UserAssigned" in Azure and null here"#,
    r#"security-group.jsonl:23: error is "ResourceNotFound" in Azure and "ResourceGroupNotFound" here"#,
    r#"security-group.jsonl:24: error is "ResourceNotFound" in Azure and "ResourceGroupNotFound" here"#,
];

#[derive(Default)]
struct Replay {
    azure: Azure,
    /// By the path of Azure's operation: our answer, and what keeps it running as long as Azure's.
    operations: HashMap<String, (Response, Option<Guard>)>,
    met: BTreeSet<String>,
    differences: Vec<String>,
}

#[test]
fn answers_agree_with_real_azure() {
    let Some(folder) = upstream("upstream/azure-traffic") else {
        return;
    };
    let (mut met, mut differences) = (BTreeSet::new(), Vec::new());
    for file in std::fs::read_dir(folder).unwrap() {
        let file = file.unwrap();
        let mut replay = Replay::default();
        let text = std::fs::read_to_string(file.path()).unwrap();
        let mut lines = Vec::from_iter(text.lines().enumerate());
        // Of two calls that were made at once, the one that lost was recorded first.
        for at in (0..lines.len()).rev() {
            if lines[at].1.contains("RetryableErrorDueToAnotherOperation") {
                lines.swap(at, at + 1);
            }
        }
        for (index, line) in lines {
            replay.exchange(&serde_json::from_str(line).unwrap());
            let place = format!("{}:{}", file.file_name().display(), index + 1);
            differences.extend(
                replay.differences.drain(..).map(|difference| format!("{place}: {difference}")),
            );
        }
        met.append(&mut replay.met);
    }
    differences.sort();
    assert_eq!(differences, INCONSISTENT);
    assert_eq!(Vec::from_iter(met), MODELLED);
}

impl Replay {
    fn exchange(&mut self, real: &Value) {
        let path = real["path"].as_str().unwrap();
        let lower = path.to_lowercase();
        let collection = lower.rsplit('/').nth(1).unwrap();
        if self.operations.contains_key(&lower) {
            self.poll(&lower, real);
        } else if MODELLED.contains(&collection)
            && !(collection == "extensions" && lower.contains("scalesets/"))
        {
            self.met.insert(collection.into());
            self.call(path, real);
        }
    }

    fn call(&mut self, path: &str, real: &Value) {
        let method: Method = real["method"].as_str().unwrap().parse().unwrap();
        let first_sight = self.azure.journal(path).is_empty() && self.azure.get(path).is_none();
        let existed =
            real["status"] == 200 && (method == Method::GET || path.matches('/').count() == 4);
        if first_sight && existed {
            self.azure.seed(path, real["response"].clone());
        }
        let accepted = real["status"].as_u64() < Some(300);
        if accepted && let Some(principal) = real["request"]["properties"].get("principalId") {
            // By now the directory knows the principal, whose ID Azure made up.
            let mut identities = self.azure.resources("").into_keys();
            let identity = identities.find(|id| id.contains("/userAssignedIdentities/")).unwrap();
            self.azure.edit(&identity, child(json!({"principalId": principal})));
        }
        let version = real["apiVersion"].as_str().unwrap();
        let send =
            || self.azure.request(method.clone(), path, version, real.get("request").cloned());
        let mut ours = send();
        if accepted && ours.status == 429 {
            // What this waits for ended before it was polled. A poll that says otherwise will show.
            for (started, hold) in self.operations.values_mut() {
                hold.take();
                self.azure.poll(started);
            }
            ours = send();
        }
        self.same("status", &real["status"], &ours.status.into());
        let headers =
            ["azure-asyncoperation", "location"].map(|name| real["headers"][name].as_str());
        let our_headers = [&ours.async_operation, &ours.location].map(Option::is_some);
        self.same(
            "operation headers",
            &json!(headers.map(|url| url.is_some())),
            &json!(our_headers),
        );
        // AKS's own errors have no envelope.
        let code = real["response"]["error"]["code"].as_str().or(real["response"]["code"].as_str());
        self.same("error", &json!(code), &json!(ours.error_code()));
        if code.is_none() && method != Method::DELETE {
            self.compare("", &real["response"], &ours.body);
        }
        if let Some(url) =
            headers[0].or(headers[1]).filter(|url| !url.contains("/userAssignedIdentities/"))
        {
            let operation = url[url.find("/subscriptions/").unwrap()..].split('?').next().unwrap();
            let running = real["response"]["properties"]["provisioningState"] != "Succeeded";
            self.operations
                .insert(operation.to_lowercase(), (ours, running.then(|| self.azure.hold(path))));
        }
    }

    fn poll(&mut self, operation: &str, real: &Value) {
        let (started, hold) = self.operations.get_mut(operation).unwrap();
        let done = real["status"] == 200
            && real["response"]["status"].as_str().is_none_or(|status| status == "Succeeded");
        if done {
            hold.take();
        }
        let ours = self.azure.end(started);
        self.same("operation", &json!(if done { "ok" } else { "running" }), &json!(ours));
    }

    fn compare(&mut self, at: &str, real: &Value, ours: &Value) {
        if let (Some(real), Some(ours)) = (real.as_array(), ours.as_array()) {
            self.same(&format!("length of {at}"), &real.len().into(), &ours.len().into());
            real.iter()
                .zip(ours)
                .for_each(|(real, ours)| self.compare(&format!("{at}[]"), real, ours));
            return;
        }
        self.same(&format!("{at} being a list"), &real.is_array().into(), &ours.is_array().into());
        for name in EQUAL.iter().filter(|name| !is_extra(at, name, real)) {
            self.same(&format!("{at}.{name}"), &real[name], &ours[name]);
        }
        for name in PRESENT {
            self.same(
                &format!("absence of {at}.{name}"),
                &real[name].is_null().into(),
                &ours[name].is_null().into(),
            );
        }
        for name in
            SEARCHED.iter().filter(|name| !real[name].is_null() && !is_extra(at, name, real))
        {
            self.compare(&format!("{at}.{name}"), &real[name], &ours[name]);
        }
    }

    fn same(&mut self, what: &str, real: &Value, ours: &Value) {
        let form = |value: &Value| {
            if *value == json!({}) { "null".into() } else { value.to_string().to_lowercase() }
        };
        if form(real) != form(ours) {
            self.differences.push(format!("{what} is {real} in Azure and {ours} here"));
        }
    }
}

/// Fields that only share their name with a compared one.
fn is_extra(at: &str, name: &str, real: &Value) -> bool {
    match name {
        // A fleet's record of its last operation.
        "status" => real[name].is_object(),
        // A subnet's list of its users, and a bastion's.
        "ipConfigurations" => real.get("enableIPForwarding").is_none(),
        // A disk's performance class.
        "tier" => real.get("diskSizeGB").is_some() || real["name"] == "Premium_ZRS",
        // What a policy of the recording's subscription added.
        "tags" => real[name].get("azsecpack").is_some(),
        // Azure gives a maintenance configuration no type, and a connection one.
        "type" => (at.is_empty() && real[name].is_null()) || at.ends_with("Connections[]"),
        _ => false,
    }
}
