//! The kubelet and kernel settings of a pool's nodes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The settings of the kubelet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KubeletConfig {
    /// Unsafe sysctls that pods may set, out of `kernel.shm*`, `kernel.msg*`, `kernel.sem`,
    /// `fs.mqueue.*` and `net.*`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub allowed_unsafe_sysctls: Vec<String>,
    /// The most log files to keep for a container.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 2))]
    pub container_log_max_files: Option<i64>,
    /// The size at which a container's log is rotated.
    #[serde(rename = "containerLogMaxSizeMB", skip_serializing_if = "Option::is_none")]
    pub container_log_max_size_mb: Option<i64>,
    /// Enforces the CPU limits of containers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_cfs_quota: Option<bool>,
    /// The period over which CPU limits are measured, in milliseconds, such as `100ms`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_cfs_quota_period: Option<String>,
    /// `static` gives whole cores to Guaranteed pods that ask for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["none", "static"]))]
    pub cpu_manager_policy: Option<String>,
    /// Stops the kubelet on a node with swap. Must be false to use a swap file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_swap_on: Option<bool>,
    /// The percentage of disk use at which unused images are removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 100))]
    pub image_gc_high_threshold: Option<i64>,
    /// The percentage of disk use at which their removal stops.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 100))]
    pub image_gc_low_threshold: Option<i64>,
    /// The most processes in a pod, or -1 for no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = -1))]
    pub pod_max_pids: Option<i64>,
    /// How strictly a pod's resources are kept on one NUMA node.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["none", "best-effort", "restricted", "single-numa-node"]))]
    pub topology_manager_policy: Option<String>,
}

/// The settings of the Linux kernel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LinuxOsConfig {
    /// The size of a swap file on each node. Needs `kubeletConfig.failSwapOn` set to false.
    #[serde(rename = "swapFileSizeMB", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub swap_file_size_mb: Option<i64>,
    /// Which memory may use transparent huge pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["always", "madvise", "never"]))]
    pub transparent_huge_page_enabled: Option<String>,
    /// When the kernel compacts memory to get a huge page.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["always", "defer", "defer+madvise", "madvise", "never"]))]
    pub transparent_huge_page_defrag: Option<String>,
    /// Kernel parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sysctls: Option<Sysctls>,
}

/// Kernel parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sysctls {
    /// `fs.aio-max-nr`, the limit on asynchronous I/O requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 65_536, max = 6_553_500))]
    pub fs_aio_max_nr: Option<i64>,
    /// `fs.file-max`, the limit on open files of the node.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 8192, max = 12_000_500))]
    pub fs_file_max: Option<i64>,
    /// `fs.inotify.max_user_watches`, the limit on file watches of a user.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 781_250, max = 2_097_152))]
    pub fs_inotify_max_user_watches: Option<i64>,
    /// `fs.nr_open`, the limit on open files of a process.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 8192, max = 20_000_500))]
    pub fs_nr_open: Option<i64>,
    /// `kernel.threads-max`, the limit on threads.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 20, max = 513_785))]
    pub kernel_threads_max: Option<i64>,
    /// `net.core.netdev_max_backlog`, the queue of received packets.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1000, max = 3_240_000))]
    pub net_core_netdev_max_backlog: Option<i64>,
    /// `net.core.optmem_max`, the bytes of ancillary data of a socket.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 20_480, max = 4_194_304))]
    pub net_core_optmem_max: Option<i64>,
    /// `net.core.rmem_default`, the initial receive buffer in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 212_992, max = 134_217_728))]
    pub net_core_rmem_default: Option<i64>,
    /// `net.core.rmem_max`, the largest receive buffer in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 212_992, max = 134_217_728))]
    pub net_core_rmem_max: Option<i64>,
    /// `net.core.somaxconn`, the queue of connections to accept.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 4096, max = 3_240_000))]
    pub net_core_somaxconn: Option<i64>,
    /// `net.core.wmem_default`, the initial send buffer in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 212_992, max = 134_217_728))]
    pub net_core_wmem_default: Option<i64>,
    /// `net.core.wmem_max`, the largest send buffer in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 212_992, max = 134_217_728))]
    pub net_core_wmem_max: Option<i64>,
    /// `net.ipv4.ip_local_port_range`, as `first last`. The first port is from 1024 to 60999, the
    /// last from 32768 to 65000.
    #[serde(rename = "netIpv4IPLocalPortRange", skip_serializing_if = "Option::is_none")]
    pub net_ipv4_ip_local_port_range: Option<String>,
    /// `net.ipv4.neigh.default.gc_thresh1`, the ARP entries that are always kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 128, max = 80_000))]
    pub net_ipv4_neigh_default_gc_thresh1: Option<i64>,
    /// `net.ipv4.neigh.default.gc_thresh2`, the soft limit on ARP entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 512, max = 90_000))]
    pub net_ipv4_neigh_default_gc_thresh2: Option<i64>,
    /// `net.ipv4.neigh.default.gc_thresh3`, the hard limit on ARP entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1024, max = 100_000))]
    pub net_ipv4_neigh_default_gc_thresh3: Option<i64>,
    /// `net.ipv4.tcp_fin_timeout`, the seconds that a half-closed connection is kept.
    #[serde(rename = "netIpv4TCPFinTimeout", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 5, max = 120))]
    pub net_ipv4_tcp_fin_timeout: Option<i64>,
    /// `net.ipv4.tcp_keepalive_probes`, the unanswered probes that end a connection.
    #[serde(rename = "netIpv4TCPKeepaliveProbes", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 15))]
    pub net_ipv4_tcp_keepalive_probes: Option<i64>,
    /// `net.ipv4.tcp_keepalive_time`, the idle seconds before the first probe.
    #[serde(rename = "netIpv4TCPKeepaliveTime", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 30, max = 432_000))]
    pub net_ipv4_tcp_keepalive_time: Option<i64>,
    /// `net.ipv4.tcp_keepalive_intvl`, the seconds between probes.
    #[serde(rename = "netIpv4TCPkeepaliveIntvl", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 75))]
    pub net_ipv4_tcp_keepalive_intvl: Option<i64>,
    /// `net.ipv4.tcp_max_syn_backlog`, the queue of half-open connections.
    #[serde(rename = "netIpv4TCPMaxSynBacklog", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 128, max = 3_240_000))]
    pub net_ipv4_tcp_max_syn_backlog: Option<i64>,
    /// `net.ipv4.tcp_max_tw_buckets`, the limit on sockets in TIME-WAIT.
    #[serde(rename = "netIpv4TCPMaxTwBuckets", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 8000, max = 1_440_000))]
    pub net_ipv4_tcp_max_tw_buckets: Option<i64>,
    /// `net.ipv4.tcp_tw_reuse`, whether new connections may take sockets in TIME-WAIT.
    #[serde(rename = "netIpv4TCPTwReuse", skip_serializing_if = "Option::is_none")]
    pub net_ipv4_tcp_tw_reuse: Option<bool>,
    /// `net.netfilter.nf_conntrack_buckets`, the hash size of connection tracking.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 65_536, max = 147_456))]
    pub net_netfilter_nf_conntrack_buckets: Option<i64>,
    /// `net.netfilter.nf_conntrack_max`, the limit on tracked connections.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 131_072, max = 1_048_576))]
    pub net_netfilter_nf_conntrack_max: Option<i64>,
    /// `vm.max_map_count`, the limit on memory mappings of a process.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 65_530, max = 262_144))]
    pub vm_max_map_count: Option<i64>,
    /// `vm.swappiness`, how readily memory is swapped out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 100))]
    pub vm_swappiness: Option<i64>,
    /// `vm.vfs_cache_pressure`, how readily directory and inode caches are dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 500))]
    pub vm_vfs_cache_pressure: Option<i64>,
}
