# The contract of Cluster API that each release series fulfils. Add a series with each minor version.
# Remove none: clusterctl upgrades only from a series that is listed.
apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Metadata
releaseSeries:
- {major: 0, minor: 1, contract: v1beta2}
