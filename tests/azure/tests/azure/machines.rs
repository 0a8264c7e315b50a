use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

fn network(path: &str) -> String {
    format!("{GROUP}/providers/Microsoft.Network/{path}")
}

fn compute(path: &str) -> String {
    format!("{GROUP}/providers/Microsoft.Compute/{path}")
}

fn with(mut body: Value, patch: Value) -> Value {
    json_patch::merge(&mut body, &patch);
    body
}

fn interface(configuration: Value) -> Value {
    let properties = with(json!({"subnet": {"id": SUBNET}}), configuration);
    located(json!({"ipConfigurations": [{"name": "main", "properties": properties}]}))
}

/// The body of a VM of the cluster `c`, whose interface has the VM's name.
fn vm(name: &str, patch: Value) -> Value {
    let key = json!({"ssh": {"publicKeys": [{"keyData": "ssh-rsa AAAA"}]}});
    let data = BASE64_STANDARD.encode("kubeadm join");
    let body = json!({
        "location": "westus2",
        "tags": {"sigs.k8s.io_cluster-api-provider-azure_cluster_c": "owned"},
        "properties": {
            "hardwareProfile": {"vmSize": "Standard_D2s_v3"},
            "osProfile": {"computerName": name, "adminUsername": "capi", "customData": data, "linuxConfiguration": key},
            "networkProfile": {"networkInterfaces": [{"id": network(&format!("networkInterfaces/{name}"))}]},
            "storageProfile": {
                "imageReference": {"communityGalleryImageId": "/CommunityGalleries/g/Images/i/Versions/1.32.4"},
                "osDisk": {"name": format!("{name}_os"), "createOption": "FromImage", "deleteOption": "Delete"},
            },
        },
    });
    with(body, patch)
}

fn create(azure: &Azure, name: &str, patch: Value) -> String {
    assert_eq!(
        azure.put(&network(&format!("networkInterfaces/{name}")), interface(json!({}))),
        "ok"
    );
    azure.put(&compute(&format!("virtualMachines/{name}")), vm(name, patch))
}

fn with_vm(patch: Value) -> (Azure, String) {
    let azure = with_network();
    assert_eq!(create(&azure, "a", patch), "ok");
    (azure, compute("virtualMachines/a"))
}

#[test]
fn interfaces_take_the_lowest_free_address_and_keep_it() {
    let azure = with_network();
    azure.seed(SUBNET, child(json!({"addressPrefix": "10.240.0.0/29"})));
    let put = |name: &str, configuration| {
        let id = network(&format!("networkInterfaces/{name}"));
        match azure.put(&id, interface(configuration)).as_str() {
            "ok" => {
                azure.property(&id, "ipConfigurations")[0]["properties"]["privateIPAddress"].clone()
            }
            code => code.into(),
        }
    };
    let fixed =
        |address| json!({"privateIPAllocationMethod": "Static", "privateIPAddress": address});
    assert_eq!(put("a", json!({})), "10.240.0.4");
    assert_eq!(put("b", fixed("10.240.0.4")), "PrivateIPAddressIsAllocated");
    assert_eq!(put("b", fixed("10.240.0.3")), "PrivateIPAddressInReservedRange");
    assert_eq!(put("b", fixed("10.240.0.8")), "PrivateIPAddressNotInSubnet");
    assert_eq!(put("b", fixed("10.240.0.5")), "10.240.0.5");
    assert_eq!(put("c", json!({})), "10.240.0.6");
    assert_eq!(put("d", json!({})), "SubnetIsFull");
    assert_eq!(azure.delete(&network("networkInterfaces/a")), "ok");
    assert_eq!(put("c", json!({})), "10.240.0.6");
    assert_eq!(put("d", json!({})), "10.240.0.4");
}

#[test]
fn what_is_in_use_goes_only_after_its_user() {
    let azure = with_network();
    let [ip, gateway, group, table] =
        ["publicIPAddresses/p", "natGateways/g", "networkSecurityGroups/s", "routeTables/t"]
            .map(network);
    let subnet = child(json!({
        "addressPrefix": "10.240.0.0/16",
        "natGateway": {"id": gateway}, "networkSecurityGroup": {"id": group}, "routeTable": {"id": table},
    }));
    assert_eq!(azure.put(SUBNET, subnet.clone()), "InvalidResourceReference");
    for id in [&ip, &group, &table] {
        assert_eq!(azure.put(id, located(json!({}))), "ok");
    }
    assert_eq!(azure.put(&gateway, located(json!({"publicIpAddresses": [{"id": ip}]}))), "ok");
    assert_eq!(azure.put(SUBNET, subnet), "ok");
    assert_eq!(create(&azure, "a", json!({})), "ok");

    let order = [
        (network("networkInterfaces/a"), "NicInUse"),
        (SUBNET.to_owned(), "InUseSubnetCannotBeDeleted"),
        (group, "InUseNetworkSecurityGroupCannotBeDeleted"),
        (table, "InUseRouteTableCannotBeDeleted"),
        (gateway, "CannotDeleteNatGatewayAssociatedToSubnet"),
        (ip, "PublicIPAddressCannotBeDeleted"),
    ];
    order.iter().for_each(|(id, code)| assert_eq!(azure.delete(id), *code));
    assert_eq!(azure.delete(&compute("virtualMachines/a")), "ok");
    order.iter().for_each(|(id, _)| assert_eq!(azure.delete(id), "ok"));
    assert_eq!(Vec::from_iter(azure.resources(GROUP).keys()), [GROUP, VNET]);
}

#[test]
fn a_security_group_takes_one_rule_a_priority_and_drops_those_left_out() {
    let (azure, group) = (with_network(), network("networkSecurityGroups/s"));
    let rule = |name: &str, priority: u32| {
        let body = child(json!({
            "priority": priority, "direction": "Inbound",
            "sourceAddressPrefix": "*", "sourcePortRange": "*",
            "destinationAddressPrefix": "*", "destinationPortRange": "22",
        }));
        azure.put(&format!("{group}/securityRules/{name}"), body)
    };
    assert_eq!(azure.put(&group, located(json!({}))), "ok");
    assert_eq!([rule("a", 100), rule("b", 100)], ["ok", "SecurityRuleConflict"]);
    assert_eq!(rule("b", 99), "SecurityRuleInvalidPriority");
    assert_eq!(azure.put(&group, azure.get(&group).unwrap()), "ok");
    assert_eq!(azure.property(&group, "securityRules")[0]["name"], "a");
    assert_eq!(azure.put(&group, located(json!({}))), "ok");
    assert_eq!(azure.property(&group, "securityRules"), json!([]));
}

#[test]
fn a_load_balancer_put_takes_interfaces_out_of_the_pools_that_it_drops() {
    let (azure, balancer) = (with_network(), network("loadBalancers/l"));
    let frontends = json!([{"name": "f", "properties": {"subnet": {"id": SUBNET}}}]);
    let body = |pools| {
        located(json!({"frontendIPConfigurations": frontends, "backendAddressPools": pools}))
    };
    let nic = network("networkInterfaces/a");
    let member = json!({"loadBalancerBackendAddressPools": [{"id": format!("{balancer}/backendAddressPools/p")}]});
    assert_eq!(azure.put(&nic, interface(member.clone())), "InvalidResourceReference");
    assert_eq!(azure.put(&balancer, body(json!([{"name": "p"}]))), "ok");
    assert_eq!(azure.put(&nic, interface(member)), "ok");

    let rule = |name: &str, frontend: &str| {
        let frontend = json!({"id": format!("{balancer}/frontendIPConfigurations/{frontend}")});
        let body = child(json!({"frontendIPConfiguration": frontend, "frontendPort": 22}));
        azure.put(&format!("{balancer}/inboundNatRules/{name}"), body)
    };
    assert_eq!([rule("a", "other"), rule("a", "f")], ["InvalidResourceReference", "ok"]);
    assert_eq!(rule("b", "f"), "RulesUseSameFrontendPortAndProtocol");

    assert_eq!(azure.put(&balancer, body(json!([]))), "ok");
    let configuration = &azure.property(&nic, "ipConfigurations")[0]["properties"];
    assert_eq!(configuration["loadBalancerBackendAddressPools"], json!([]));
    assert_eq!(azure.property(&balancer, "inboundNatRules"), json!([]));
}

#[test]
fn custom_data_is_never_shown_and_never_changes() {
    let (azure, id) = with_vm(json!({}));
    let data = |data: Value| vm("a", json!({"properties": {"osProfile": {"customData": data}}}));
    assert_eq!(azure.property(&id, "osProfile").get("customData"), None);
    assert_eq!(azure.put(&id, data("b3RoZXI=".into())), "PropertyChangeNotAllowed");
    assert_eq!(azure.put(&id, data(Value::Null)), "ok");
    assert_eq!(azure.bootstrap_data(&id).unwrap(), "kubeadm join");
}

#[test]
fn a_vm_takes_only_the_disks_that_are_marked_for_it() {
    let disks = json!([{"name": "data", "lun": 0, "createOption": "Empty", "diskSizeGB": 8}]);
    let patch = json!({"properties": {"storageProfile": {"dataDisks": disks}}});
    let (azure, id) = with_vm(patch.clone());
    assert_eq!(azure.delete(&compute("disks/data")), "OperationNotAllowed");
    assert_eq!(azure.delete(&id), "ok");
    assert_eq!(azure.get(&compute("disks/a_os")), None);
    assert_eq!(azure.property(&compute("disks/data"), "diskState"), "Unattached");
    assert_eq!(create(&azure, "a", patch), "OperationNotAllowed");
}

#[test]
fn a_put_of_the_first_body_detaches_what_was_attached_since() {
    let (azure, id) = with_vm(json!({}));
    let volume = compute("disks/volume");
    azure.seed(&volume, located(json!({})));
    let attached = json!([{"lun": 0, "createOption": "Attach", "managedDisk": {"id": volume}}]);
    azure.update(&id, |vm| vm["properties"]["storageProfile"]["dataDisks"] = attached).unwrap();
    assert_eq!(azure.property(&volume, "diskState"), "Attached");
    assert_eq!(azure.put(&id, vm("a", json!({}))), "ok");
    assert_eq!(azure.property(&volume, "diskState"), "Unattached");
}

#[test]
fn a_flexible_scale_set_takes_vms_in_its_zones_and_outlasts_them() {
    let (azure, set) = (with_network(), compute("virtualMachineScaleSets/s"));
    let member =
        |zone| json!({"zones": [zone], "properties": {"virtualMachineScaleSet": {"id": set}}});
    assert_eq!(create(&azure, "a", member("1")), "NotFound");
    let flexible = located(json!({"orchestrationMode": "Flexible", "platformFaultDomainCount": 1}));
    assert_eq!(azure.put(&set, with(flexible, json!({"zones": ["1"]}))), "ok");
    assert_eq!(create(&azure, "a", member("2")), "OperationNotAllowed");
    assert_eq!(create(&azure, "a", member("1")), "ok");
    assert_eq!(azure.delete(&set), "OperationNotAllowed");
}

#[test]
fn a_role_assignment_is_unique_fixed_and_outlives_its_principal() {
    let (azure, id) = with_vm(json!({"identity": {"type": "SystemAssigned"}}));
    let principal = || azure.get(&id).unwrap()["identity"]["principalId"].clone();
    let role = |n| {
        format!(
            "/subscriptions/s/providers/Microsoft.Authorization/roleAssignments/00000000-0000-0000-0000-00000000000{n}"
        )
    };
    let assign =
        |n, to| azure.put(&role(n), child(json!({"roleDefinitionId": "/r", "principalId": to})));
    let first = principal();
    assert_eq!([assign(1, principal()), assign(2, principal())], ["ok", "RoleAssignmentExists"]);

    azure.remove(&id);
    assert_eq!(create(&azure, "a", json!({"identity": {"type": "SystemAssigned"}})), "ok");
    assert_eq!(assign(1, principal()), "RoleAssignmentUpdateNotPermitted");
    assert_eq!(azure.delete(GROUP), "ok");
    assert_eq!(azure.delete(&role(1)), "ok");
    assert_eq!(assign(1, first), "PrincipalNotFound");
}

#[test]
fn a_vm_brings_a_node_until_it_is_evicted() {
    let spot = |policy| json!({"properties": {"priority": "Spot", "evictionPolicy": policy}});
    let (azure, id) = with_vm(spot("Deallocate"));
    let [node] = azure.nodes().try_into().unwrap();
    assert_eq!((&*node.name, &*node.kubelet_version), ("a", "v1.32.4"));
    assert_eq!(
        (&*node.cluster_id, &node.provider_id),
        ("/subscriptions/s/clusters/c", &format!("azure://{id}"))
    );
    assert!(node.ready && !node.is_control_plane());
    assert_eq!(create(&azure, "b", spot("Delete")), "ok");

    azure.evict(&id);
    azure.evict(&compute("virtualMachines/b"));
    assert_eq!(azure.nodes(), [simulated_azure::Node { ready: false, ..node }]);
    assert_eq!(azure.get(&compute("disks/b_os")), None);
}

#[test]
fn a_vm_that_fails_or_never_joins_brings_no_node() {
    let azure = with_network();
    let _fault = azure.fail_operation(
        Method::PUT,
        &compute("virtualMachines/a*"),
        "AllocationFailed",
        "No room.",
    );
    let absence = azure.keep_from_joining(GROUP);
    assert_eq!(
        [create(&azure, "a1", json!({})), create(&azure, "b", json!({}))],
        ["AllocationFailed", "ok"]
    );
    drop(absence);
    assert_eq!(azure.nodes(), []);
    let check = located(json!({"type": "CAPZ.Linux.Bootstrapping"}));
    assert_eq!(
        azure.put(&compute("virtualMachines/b/extensions/e"), check),
        "VMExtensionProvisioningError"
    );
}

#[test]
fn a_worker_in_the_network_of_an_aks_cluster_joins_that() {
    let azure = with_cluster();
    assert_eq!(create(&azure, "a", json!({})), "ok");
    assert_eq!(Vec::from_iter(azure.nodes().iter().map(|node| &node.cluster_id)), [CLUSTER; 3]);
}
