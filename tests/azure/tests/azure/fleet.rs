use super::*;

fn member_of(azure: &Azure, fleet: &str) -> String {
    let fleet = format!("{GROUP}/providers/Microsoft.ContainerService/fleets/{fleet}");
    azure.seed(&fleet, located(json!({})));
    format!("{fleet}/members/m")
}

fn membership() -> Value {
    child(json!({"clusterResourceId": CLUSTER}))
}

#[test]
fn a_cluster_joins_one_fleet_once_it_exists() {
    let azure = with_network();
    let (first, second) = (member_of(&azure, "first"), member_of(&azure, "second"));
    assert_eq!(azure.put(&first, membership()), "DependentResourceNotFound");
    assert_eq!(azure.put(CLUSTER, cluster_body()), "ok");
    assert_eq!(azure.put(&first, membership()), "ok");
    assert_eq!(azure.put(&second, membership()), "Conflict");
    assert_eq!(azure.delete(&first), "ok");
    assert_eq!(azure.put(&second, membership()), "ok");
}

#[test]
fn a_member_cannot_leave_while_it_is_updating() {
    let azure = with_cluster();
    let member = member_of(&azure, "f");
    azure.seed(&member, membership());
    let hold = azure.hold(&member);
    let update = azure.start(Method::PUT, &member, membership());
    assert_eq!(azure.property(&member, "provisioningState"), "Updating");
    assert_eq!(azure.delete(&member), "AnotherOperationInProgress");
    drop(hold);
    assert_eq!(azure.end(&update), "ok");
    assert_eq!(azure.delete(&member), "ok");
}
