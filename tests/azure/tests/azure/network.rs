use super::*;

const ENDPOINT: &str =
    "/subscriptions/s/resourceGroups/other/providers/Microsoft.Network/privateEndpoints/e";

fn network(subnets: Value) -> Value {
    located(json!({"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}, "subnets": subnets}))
}

fn endpoint() -> Value {
    located(
        json!({"subnet": {"id": SUBNET}, "manualPrivateLinkServiceConnections": [{"name": "ask"}]}),
    )
}

fn with_endpoint() -> Azure {
    let azure = with_network();
    azure.seed("/subscriptions/s/resourceGroups/other", located(json!({})));
    assert_eq!(azure.put(ENDPOINT, endpoint()), "ok");
    azure
}

#[test]
fn a_subnet_needs_a_free_range_in_its_network() {
    let azure = with_network();
    for (range, outcome) in [
        ("192.168.0.0/24", "NetcfgSubnetRangeOutsideVnet"),
        ("10.240.1.0/24", "NetcfgSubnetRangesOverlap"),
        ("10.1.0.1/24", "InvalidCIDRNotation"),
        ("ten", "InvalidAddressPrefixFormat"),
        ("10.1.0.0/24", "ok"),
    ] {
        assert_eq!(
            azure.put(&format!("{VNET}/subnets/new"), child(json!({"addressPrefix": range}))),
            outcome
        );
    }
}

#[test]
fn a_network_put_deletes_the_subnets_that_it_leaves_out() {
    let azure = with_network();
    assert_eq!(azure.put(VNET, network(azure.property(VNET, "subnets"))), "ok");
    assert_eq!(azure.property(SUBNET, "provisioningState"), "Succeeded");
    assert_eq!(azure.put(VNET, network(Value::Null)), "ok");
    assert_eq!(azure.get(SUBNET), None);
}

#[test]
fn a_subnet_in_use_stays_as_it_is() {
    for azure in [with_cluster(), with_endpoint()] {
        assert_eq!(azure.delete(SUBNET), "InUseSubnetCannotBeDeleted");
        assert_eq!(azure.delete(VNET), "InUseSubnetCannotBeDeleted");
        assert_eq!(azure.put(VNET, network(json!([]))), "InUseSubnetCannotBeDeleted");
        assert_eq!(
            azure.put(SUBNET, child(json!({"addressPrefix": "10.1.0.0/16"}))),
            "InUseSubnetCannotBeUpdated"
        );
    }
}

#[test]
fn a_group_stays_while_another_uses_its_network() {
    let azure = with_endpoint();
    assert_eq!(azure.put(CLUSTER, cluster_body()), "ok");
    assert_eq!(azure.delete(GROUP), "ResourceGroupDeletionBlocked");
    assert_eq!(Vec::from_iter(azure.resources(GROUP).keys()), [GROUP, VNET, SUBNET]);
    assert_eq!(azure.delete(ENDPOINT), "ok");
    assert_eq!(azure.delete(GROUP), "ok");
    assert!(azure.resources(GROUP).is_empty());
}

#[test]
fn a_subnet_being_created_blocks_its_siblings_and_its_users() {
    let azure = with_network();
    azure.remove(SUBNET);
    let _hold = azure.hold(SUBNET);
    assert_eq!(azure.put(SUBNET, child(json!({"addressPrefix": "10.1.0.0/16"}))), "running");
    assert_eq!(
        azure.put(&format!("{VNET}/subnets/b"), child(json!({"addressPrefix": "10.2.0.0/16"}))),
        "AnotherOperationInProgress"
    );
    assert_eq!(azure.put(CLUSTER, cluster_body()), "RetryableError");
}

#[test]
fn a_manual_connection_is_pending_until_it_is_approved() {
    let azure = with_endpoint();
    let status = || {
        azure.property(ENDPOINT, "manualPrivateLinkServiceConnections")[0]["properties"]["privateLinkServiceConnectionState"]["status"].clone()
    };
    assert_eq!(status(), "Pending");
    drop(azure.approve_connections(ENDPOINT));
    assert_eq!(azure.put(ENDPOINT, endpoint()), "ok");
    assert_eq!(status(), "Approved");

    azure.remove(ENDPOINT);
    let _approval = azure.approve_connections("/subscriptions/s");
    assert_eq!(azure.put(ENDPOINT, endpoint()), "ok");
    assert_eq!(status(), "Approved");
}
