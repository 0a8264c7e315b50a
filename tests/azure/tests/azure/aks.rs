use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

const NODE_GROUP: &str = "/subscriptions/s/resourceGroups/MC_g_c_westus2";

fn version(version: &str) -> Value {
    located(json!({"kubernetesVersion": version}))
}

fn kubeconfig(azure: &Azure, who: &str) -> Result<String, String> {
    let response =
        azure.start(Method::POST, &format!("{CLUSTER}/listCluster{who}Credential"), Value::Null);
    let encoded =
        response.body["kubeconfigs"][0]["value"].as_str().ok_or_else(|| azure.end(&response))?;
    Ok(String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap())
}

#[test]
fn a_new_cluster_needs_a_system_pool_and_its_subnet() {
    let azure = with_network();
    assert_eq!(
        azure.put(CLUSTER, located(json!({"dnsPrefix": "c"}))),
        "MustDefineAtLeastOneSystemPool"
    );
    azure.remove(SUBNET);
    assert_eq!(azure.put(CLUSTER, cluster_body()), "InvalidResourceReference");
    assert_eq!(azure.get(CLUSTER), None);
}

#[test]
fn the_node_group_comes_and_goes_with_its_cluster() {
    for doomed in [CLUSTER, GROUP] {
        let azure = with_cluster();
        assert_eq!(azure.get(NODE_GROUP).unwrap()["managedBy"], CLUSTER);
        assert_eq!(azure.delete(doomed), "ok");
        assert_eq!([azure.get(NODE_GROUP), azure.get(&pool("system"))], [None, None]);
        assert_eq!(azure.nodes(), []);
    }
}

#[test]
fn a_cluster_put_cannot_add_a_pool() {
    let body = located(json!({"agentPoolProfiles": [{"name": "more"}]}));
    assert_eq!(with_cluster().put(CLUSTER, body), "BadRequest");
}

#[test]
fn a_put_keeps_what_it_omits_and_replaces_tags_labels_and_taints() {
    let (azure, id) = (with_cluster(), pool("system"));
    let first = json!({"tags": {"a": "1"}, "nodeLabels": {"a": "1"}, "nodeTaints": ["a=1:NoSchedule"], "scaleDownMode": "Deallocate"});
    assert_eq!(azure.put(&id, child(first)), "ok");
    let second =
        json!({"tags": {"b": "2"}, "nodeLabels": {}, "nodeTaints": [], "scaleDownMode": null});
    assert_eq!(azure.put(&id, child(second)), "ok");
    let now = ["count", "scaleDownMode", "tags", "nodeLabels", "nodeTaints"]
        .map(|name| azure.property(&id, name));
    assert_eq!(json!(now), json!([2, "Deallocate", {"b": "2"}, null, null]));

    let ranges = |ranges: Value| {
        assert_eq!(
            azure.put(
                CLUSTER,
                located(json!({"apiServerAccessProfile": {"authorizedIPRanges": ranges}}))
            ),
            "ok"
        );
        azure.property(CLUSTER, "apiServerAccessProfile")["authorizedIPRanges"].clone()
    };
    ranges(json!(["192.0.2.0/24"]));
    assert_eq!(ranges(Value::Null), json!(["192.0.2.0/24"]));
    assert_eq!(ranges(json!([])), json!([]));
}

#[test]
fn create_only_properties_can_be_repeated_and_not_changed() {
    let azure = with_cluster();
    let key = json!({"linuxProfile": {"ssh": {"publicKeys": [{"keyData": "ssh-rsa new"}]}}});
    for change in [json!({"dnsPrefix": "d"}), json!({"nodeResourceGroup": "other"}), key] {
        assert_eq!(azure.put(CLUSTER, located(change)), "PropertyChangeNotAllowed");
    }
    for change in [
        json!({"vmSize": "Standard_B2s"}),
        json!({"availabilityZones": ["1"]}),
        json!({"osDiskSizeGB": 64}),
    ] {
        assert_eq!(azure.put(&pool("system"), child(change)), "PropertyChangeNotAllowed");
    }
    let same = json!({"vnetSubnetID": SUBNET.to_uppercase(), "osDiskSizeGB": 0, "enableUltraSSD": false, "scaleSetPriority": "Regular"});
    assert_eq!(azure.put(&pool("system"), child(same)), "ok");
    assert_eq!(azure.put(CLUSTER, json!({"location": "West US 2"})), "ok");
    assert_eq!(azure.put(CLUSTER, json!({"location": "eastus"})), "InvalidResourceLocation");
}

#[test]
fn invalid_pools_are_refused() {
    let azure = with_cluster();
    for (name, properties) in [
        ("Upper", json!({})),
        ("thirteenchars", json!({})),
        ("windows", json!({"osType": "Windows"})),
        ("p", json!({"mode": "System", "count": 0})),
        ("p", json!({"enableAutoScaling": true, "minCount": 3, "maxCount": 2})),
        ("p", json!({"minCount": 1})),
        ("p", json!({"nodeLabels": {"kubernetes.azure.com/mine": "x"}})),
    ] {
        assert_eq!(
            azure.put(&pool(name), child(properties.clone())),
            "InvalidParameter",
            "{name} {properties}"
        );
    }
}

#[test]
fn the_last_system_pool_stays() {
    let azure = with_cluster();
    assert_eq!(azure.delete(&pool("system")), "OperationNotAllowed");
    assert_eq!(azure.put(&pool("system"), child(json!({"mode": "User"}))), "OperationNotAllowed");
    assert_eq!(azure.put(&pool("next"), child(json!({"mode": "System"}))), "ok");
    let deleting = azure.start(Method::DELETE, &pool("system"), Value::Null);
    assert_eq!(azure.delete(&pool("next")), "OperationNotAllowed");
    assert_eq!(azure.end(&deleting), "ok");
}

#[test]
fn versions_rise_one_minor_at_a_time_with_the_control_plane_first() {
    let (azure, id) = (with_cluster(), pool("system"));
    let pool_version =
        |version: &str| azure.put(&id, child(json!({"orchestratorVersion": version})));
    assert_eq!(azure.put(CLUSTER, version("1.32.3")), "OperationNotAllowed");
    assert_eq!(azure.put(CLUSTER, version("1.34.0")), "OperationNotAllowed");
    assert_eq!(azure.put(CLUSTER, version("v1.33.1")), "K8sVersionNotSupported");
    assert_eq!(pool_version("1.33.1"), "NodePoolMcVersionIncompatible");

    let upgrade = azure.start(Method::PUT, CLUSTER, version("1.33.1"));
    assert_eq!(azure.property(CLUSTER, "currentKubernetesVersion"), "1.32.4");
    assert_eq!(azure.end(&upgrade), "ok");
    assert_eq!(azure.property(CLUSTER, "currentKubernetesVersion"), "1.33.1");
    assert_eq!(azure.nodes()[0].kubelet_version, "v1.32.4");

    assert_eq!(pool_version("1.33"), "ok");
    assert_eq!(azure.nodes()[0].kubelet_version, "v1.33.1");
    assert_eq!(pool_version("1.32.4"), "OperationNotAllowed");
}

#[test]
fn an_automatic_upgrade_survives_a_put_with_no_patch_version() {
    let azure = with_cluster();
    azure.edit(CLUSTER, child(json!({"currentKubernetesVersion": "1.32.9"})));
    assert_eq!(azure.put(CLUSTER, version("1.32.4")), "OperationNotAllowed");
    for body in [located(json!({})), version("1.32")] {
        assert_eq!(azure.put(CLUSTER, body), "ok");
        assert_eq!(azure.property(CLUSTER, "currentKubernetesVersion"), "1.32.9");
    }
}

#[test]
fn only_different_pools_have_operations_together() {
    let (azure, empty) = (with_cluster(), || child(json!({})));
    let hold = azure.hold(&pool("a"));
    let first = azure.start(Method::PUT, &pool("a"), empty());
    assert_eq!(azure.put(&pool("b"), empty()), "ok");
    assert_eq!(azure.put(&pool("a"), empty()), "OperationNotAllowed");
    assert_eq!(azure.delete(&pool("a")), "OperationNotAllowed");
    assert_eq!(azure.put(CLUSTER, cluster_body()), "OperationNotAllowed");
    drop(hold);
    assert_eq!(azure.end(&first), "ok");

    let _hold = azure.hold(CLUSTER);
    assert_eq!(azure.put(CLUSTER, located(json!({}))), "running");
    assert_eq!(azure.put(&pool("b"), empty()), "OperationNotAllowed");
}

#[test]
fn nodes_follow_a_pool_when_its_operation_ends() {
    let azure = with_cluster();
    let spot =
        child(json!({"count": 11, "scaleSetPriority": "Spot", "nodeTaints": ["a=b:NoSchedule"]}));
    let creating = azure.start(Method::PUT, &pool("spot"), spot);
    assert_eq!(azure.nodes().len(), 2);
    assert_eq!(azure.end(&creating), "ok");
    assert_eq!(
        azure.property(&pool("spot"), "nodeTaints"),
        json!(["a=b:NoSchedule", "kubernetes.azure.com/scalesetpriority=spot:NoSchedule"])
    );

    let node = &azure.nodes()[10];
    let scale_set = node.name.strip_suffix("00000a").unwrap();
    let compute =
        "azure:///subscriptions/s/resourceGroups/mc_g_c_westus2/providers/Microsoft.Compute";
    assert_eq!(
        node.provider_id,
        format!("{compute}/virtualMachineScaleSets/{scale_set}/virtualMachines/10")
    );
    assert_eq!(node.labels["kubernetes.azure.com/agentpool"], "spot");
    assert_eq!(node.labels["kubernetes.azure.com/scalesetpriority"], "spot");

    azure.edit(&pool("spot"), child(json!({"count": 1})));
    assert_eq!(azure.nodes().len(), 3);
}

#[test]
fn a_stopped_cluster_has_no_nodes_and_can_only_be_deleted() {
    let azure = with_cluster();
    azure.edit(CLUSTER, child(json!({"powerState": {"code": "Stopped"}})));
    assert_eq!(azure.nodes(), []);
    assert_eq!(azure.put(CLUSTER, cluster_body()), "OperationNotAllowed");
    assert_eq!(azure.delete(CLUSTER), "ok");
}

#[test]
fn a_private_cluster_has_a_private_name_and_an_issuer_stays_on() {
    let (azure, mut body) = (with_network(), cluster_body());
    body["properties"]["apiServerAccessProfile"] =
        json!({"enablePrivateCluster": true, "enablePrivateClusterPublicFQDN": false});
    body["properties"]["oidcIssuerProfile"] = json!({"enabled": true});
    assert_eq!(azure.put(CLUSTER, body), "ok");
    assert_eq!(azure.property(CLUSTER, "fqdn"), Value::Null);
    assert!(
        azure
            .property(CLUSTER, "privateFQDN")
            .as_str()
            .unwrap()
            .ends_with(".privatelink.westus2.azmk8s.io")
    );
    assert!(azure.property(CLUSTER, "oidcIssuerProfile")["issuerURL"].is_string());
    assert_eq!(
        azure.put(CLUSTER, located(json!({"oidcIssuerProfile": {"enabled": false}}))),
        "BadRequest"
    );
}

#[test]
fn without_local_accounts_the_only_kubeconfig_uses_exec() {
    let azure = with_cluster();
    assert!(kubeconfig(&azure, "Admin").unwrap().contains("https://127.0.0.1:1"));
    let source = azure.clone();
    azure.set_kubeconfig_source(move |id, credential| {
        let prefix = source.property(id, "dnsPrefix");
        format!("current-context: {prefix}\nusers:\n- name: u\n  user:\n    token: {credential:?}-token\n")
    });
    assert!(kubeconfig(&azure, "Admin").unwrap().contains("Admin-token"));
    assert!(kubeconfig(&azure, "User").unwrap().contains("User-token"));

    assert_eq!(azure.put(CLUSTER, located(json!({"disableLocalAccounts": true}))), "BadRequest");
    assert_eq!(
        azure.put(
            CLUSTER,
            located(json!({"disableLocalAccounts": true, "aadProfile": {"managed": true}}))
        ),
        "ok"
    );
    assert_eq!(kubeconfig(&azure, "Admin"), Err("BadRequest".into()));
    let user: Value = serde_saphyr::from_str(&kubeconfig(&azure, "User").unwrap()).unwrap();
    assert_eq!(user["current-context"], "c");
    assert_eq!(user["users"][0]["user"]["exec"]["command"], "kubelogin");
    assert_eq!(user["users"][0]["user"]["token"], Value::Null);
}
