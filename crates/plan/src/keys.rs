//! The labels and annotations that the lifecycle rules read and write.
//!
//! They are stored in users' clusters, so their names and formats never change.

// Cluster API's.

pub const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
pub const PAUSED: &str = "cluster.x-k8s.io/paused";
pub const WATCH_FILTER: &str = "cluster.x-k8s.io/watch-filter";
pub const BLOCK_MOVE: &str = "clusterctl.cluster.x-k8s.io/block-move";
pub const DELETE_FOR_MOVE: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";
/// On a CRD: clusterctl lists its objects.
pub const LISTED: &str = "clusterctl.cluster.x-k8s.io";
/// Has clusterctl move an object that no Cluster owns.
pub const MOVE: &str = "clusterctl.cluster.x-k8s.io/move";
/// As [`MOVE`], with all that the object owns.
pub const MOVE_HIERARCHY: &str = "clusterctl.cluster.x-k8s.io/move-hierarchy";

// CAPZ's.

/// On a paused child: the policy that it had before.
pub const PRE_PAUSE_POLICY: &str =
    "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy";
/// Set to `true` by a user, on an owner whose resource exists without the cluster's tag.
pub const ADOPT: &str = "sigs.k8s.io/cluster-api-provider-azure-adopt";

/// On an owner: the kinds of its declared children, as `Kind.version.group` joined by `;`.
pub const OWNED_KINDS: &str = "sigs.k8s.io/cluster-api-provider-azure-owned-aso-kinds";

/// Starts every annotation of capaso's own.
pub const PREFIX: &str = "capaso/";

// On an owner.

/// Set by a user: a new value makes ASO try the failed children now.
pub const RETRY: &str = "capaso/retry";
/// A JSON object of lower-case ARM ID to verdict, for when the children are lost.
pub const VERDICTS: &str = "capaso/verdicts";
/// A JSON object of field path to the default that was chosen for it at first use.
pub const PINNED: &str = "capaso/pinned";
/// A JSON list of the ARM IDs that it stands in, whoever's ASO objects those have.
pub const USES: &str = "capaso/uses";
/// Present once every resource to delete has an object, so that none is given one twice.
pub const GATHERED: &str = "capaso/gathered";
/// On one that CAPZ ran: `looking` until capaso has found all its resources, then `taken`.
pub const FROM_CAPZ: &str = "capaso/from-capz";
/// A JSON object of lower-case ARM ID to the values of CAPZ's that are sent in place of capaso's.
pub const KEPT_FROM_CAPZ: &str = "capaso/kept-from-capz";

// On a child.

/// `Kind/name` of its controller, for when a cascade or a restore has removed the owner reference.
/// Secrets have it too.
pub const CONTROLLER: &str = "capaso/controller";
/// The resource that it stands for.
pub const ARM_ID: &str = "capaso/arm-id";
/// `owned` or `brought`; absent while ASO is still looking.
pub const VERDICT: &str = "capaso/verdict";
/// A JSON list of the ARM IDs that must outlive it.
pub const PREREQUISITES: &str = "capaso/prerequisites";
/// Marks a child that is never pruned, and names the fields that would move it.
pub const ANCHOR: &str = "capaso/anchor";
/// Marks a child that is ours but stays at `skip`.
pub const FROZEN: &str = "capaso/frozen";
/// Marks a child that is frozen only until the spec asks for something new.
pub const AS_FOUND: &str = "capaso/as-found";
/// Marks a child that is frozen once Azure has it: a JSON list of the spec's paths to remove then.
pub const ONCE: &str = "capaso/once";
/// What last made capaso ask ASO for a fresh look at a frozen child.
pub const LOOKED_FOR: &str = "capaso/looked-for";
/// `<digest>/<generation>` of the last spec written. Another generation means another writer.
pub const APPLIED: &str = "capaso/applied";
/// The labels and annotations that the translation added, so that they can be removed.
pub const ADDED_KEYS: &str = "capaso/added-keys";
/// The policy that capaso last set. A live policy that differs was set by a user.
pub const OUR_POLICY: &str = "capaso/policy";
/// The policy that a user set.
pub const USER_POLICY: &str = "capaso/user-policy";
/// The policy that the owner's spec asks for.
pub const ASKED_POLICY: &str = "capaso/asked-policy";
/// The ARM ID of a resource that a user keeps, and that deleting this one would destroy.
pub const KEPT_FOR: &str = "capaso/kept-for";
/// A digest of the retry request and credential that the child was last tried with.
pub const TRIED: &str = "capaso/tried";
/// The UID that its owner had when it was last handed to ASO. A move gives the owner another.
pub const OWNER_UID: &str = "capaso/owner-uid";
