//! What a translation returns.

use std::collections::BTreeMap;
use std::sync::Arc;

use capaso_aso::kind::AsoKind;
use capaso_aso::{ArmId, Policy, annotation, without_empty_values};
use jiff::Timestamp;
use serde_json::{Map, Value};

use crate::edit::{self, Edit};
use crate::{Child, Delivery, Event, Key, Kind, Object, Observed, Problem, Secret, View, Write};

/// One kind of owner. It says what should exist; when and how that comes about is the same for all.
pub trait Provider: Send + Sync {
    fn kind(&self) -> Kind;

    /// The ASO kinds that its children can have.
    fn child_kinds(&self) -> &[Kind] {
        &[]
    }

    /// The finalizer on the owner, if it has children to wait for.
    fn finalizer(&self) -> Option<&'static str> {
        None
    }

    /// The finalizer by which this owner holds its credentials, and the kinds that it holds.
    fn hold(&self, _owner: &Key) -> Option<(String, &[Kind])> {
        None
    }

    /// Whether another owner, which outlasts this one, holds the credentials that it did not make.
    fn borrows_credentials(&self) -> bool {
        false
    }

    /// Whether an object of its kind is any of its business.
    fn concerns(&self, _object: &Object) -> bool {
        true
    }

    /// Whether an object shows that some controller has made its resources.
    fn has_been_run(&self, _object: &Object) -> bool {
        false
    }

    /// For a kind that owns nothing, and only gives rise to other objects: those to create. The
    /// lifecycle rules then do not apply.
    fn generate(&self, _view: &dyn View, _object: &Object) -> Option<Vec<Value>> {
        None
    }

    /// The whole desired state. On an error nothing is created, changed or pruned.
    fn translate(&self, seen: &Observed) -> Result<Plan, Problem>;

    /// The Secrets to keep current, and the time to wake for that, while the translation fails.
    fn upkeep(&self, _seen: &Observed) -> Plan {
        Plan::default()
    }

    /// What a deletion needs beyond the live children. It must cope with every input being gone.
    fn teardown(&self, _seen: &Observed) -> Teardown {
        Teardown::default()
    }
}

#[derive(Default)]
pub struct Plan {
    /// The Azure resources, each after its prerequisites. A child that is left out is pruned.
    pub entries: Vec<Entry>,
    pub secrets: Vec<Secret>,
    /// Manifests of other objects to create, unless they exist.
    pub objects: Vec<Value>,
    /// Objects to put into the workload cluster.
    pub deliveries: Vec<Delivery>,
    pub events: Vec<Event>,
    /// Objects that must outlive the children. Their credential Secrets are held unasked.
    pub holds: Vec<Key>,
    /// Resources that no other cluster may delete, even where none of the children depends on them.
    pub uses: Vec<ArmId>,
    /// Defaults to remember on the owner, by field path.
    pub pins: BTreeMap<String, String>,
    /// Fields of the owner's spec that are the controller's to write.
    pub spec: Map<String, Value>,
    /// The owner's status, apart from its conditions.
    pub status: Value,
    /// What `Ready` sums up. An entry's state joins the condition that the entry names.
    pub conditions: Vec<(&'static str, Result<(), Problem>)>,
    /// Conditions that `Ready` leaves out.
    pub side_conditions: Vec<(&'static str, Result<(), Problem>)>,
    /// Retry requests besides the owner's own annotation.
    pub retries: Vec<String>,
    pub wake_at: Option<Timestamp>,
    /// Whether a child that is left out goes now, and not once the rest has reached Azure.
    pub prune_at_once: bool,
    /// Children left out that go now, with what depends on them, because an entry needs their place.
    pub in_the_way: Vec<ArmId>,
    /// Whether `status.resources` lists each entry with its state.
    pub lists_resources: bool,
    pub(crate) edits: Vec<Write>,
}

impl Plan {
    /// Labels an object that somebody else owns.
    pub fn label(&mut self, object: &Object, key: &str, value: &str) {
        let mut edit = Edit::of(object);
        edit.label(key, Some(value));
        self.edits.extend(edit.finish());
    }

    /// Deletes an object that is no Azure resource.
    pub fn delete(&mut self, object: &Object) {
        self.edits.extend((!object.meta.deleting).then(|| edit::delete(object)));
    }

    /// Sets annotations and top-level spec fields of an object that somebody else owns.
    pub fn edit(
        &mut self,
        object: &Arc<Object>,
        annotations: &[(&str, Option<&str>)],
        spec: &Map<String, Value>,
    ) {
        let mut edit = Edit::of(object);
        for (key, value) in annotations {
            edit.annotate(key, *value);
        }
        edit.spec_fields(spec);
        self.edits.extend(edit.finish());
    }
}

/// One Azure resource.
#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub version: String,
    /// The name for a new ASO object, if it is free.
    pub name: String,
    pub id: ArmId,
    pub spec: Value,
    pub intent: Intent,
    pub claim: Claim,
    /// It is created after these are ready, and deleted before them.
    pub prerequisites: Vec<ArmId>,
    /// Set on a resource that goes only with its owner: the fields that decide its ID.
    pub anchor: Option<&'static str>,
    /// The name of its credential Secret.
    pub credential: String,
    /// The condition on the owner that reports it.
    pub condition: &'static str,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    /// The user wrote the object out, so it is known by its name, and ASO tells its ID.
    pub declared: bool,
    /// A field that ASO does not know is an error, and not only a warning.
    pub strict: bool,
    /// A warning to publish when this spec replaces the previous one.
    pub caveat: Option<String>,
    /// For [`Intent::Once`]: secret fields, by dotted path, that the object holds only from its
    /// first PUT until it is frozen.
    pub at_creation: Vec<(&'static str, Value)>,
    /// For [`Intent::Once`]: the time to create it is over, whether or not that has succeeded.
    pub sealed: bool,
    /// For [`Intent::Once`]: each new reason has ASO read the frozen resource now.
    pub doubt: Option<&'static str>,
}

impl Entry {
    /// A wanted resource. The spec gains its `azureName` and loses its empty values.
    pub fn new(kind: AsoKind, name: String, id: ArmId, mut spec: Value) -> Self {
        if let Some(fields) = spec.as_object_mut() {
            fields.insert("azureName".to_owned(), id.name().into());
        }
        Self {
            kind: Kind::aso(kind),
            version: kind.version.to_owned(),
            name,
            id,
            spec: without_empty_values(spec),
            intent: Intent::Want,
            claim: Claim::Parent,
            prerequisites: Vec::new(),
            anchor: None,
            credential: String::new(),
            condition: "",
            labels: BTreeMap::new(),
            annotations: BTreeMap::new(),
            declared: false,
            strict: false,
            caveat: None,
            at_creation: Vec::new(),
            sealed: false,
            doubt: None,
        }
    }

    /// Adds to a spec the fields that only the creation gets.
    pub(crate) fn add_creation_fields(&self, spec: &mut Value) {
        for (path, value) in self.at_creation.iter().filter(|(_, value)| !value.is_null()) {
            *edit::field(spec, path) = value.clone();
        }
    }

    pub fn is_for(&self, child: &Child) -> bool {
        let key = &child.object.key;
        if self.declared {
            key.kind == self.kind && *key.name == *self.name
        } else {
            child.id == self.id
        }
    }

    /// The reconcile policy that the owner's spec asks for.
    pub fn asked_policy(&self) -> Policy {
        self.annotations.get(annotation::POLICY).map(|it| Policy::parse(it)).unwrap_or_default()
    }

    /// Leaves the resource as it is, unless it is already held for another reason.
    pub fn hold(&mut self, why: Problem) {
        if !matches!(self.intent, Intent::Hold(_)) {
            self.intent = Intent::Hold(why);
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// It should exist with this spec.
    Want,
    /// It is created, then frozen at `skip`, because others edit it.
    Once,
    /// It is read through ASO, and no verdict is passed on it.
    Observe,
    /// It is left as it is, because an input is missing just now.
    Hold(Problem),
}

/// What makes a resource ours when it turns out to exist already.
#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// This tag, with the value `owned`.
    Tag(String),
    /// Its parent being ours.
    Parent,
    /// The user's word.
    Adopted,
    /// The user's word, without even a look.
    Unseen,
}

#[derive(Default)]
pub struct Teardown {
    /// The children go with something else that is being deleted, so they get no DELETE.
    pub goes_with_parent: bool,
    /// Children that cannot go before that, and so are left to the garbage collector.
    pub outlasting: Vec<Key>,
    /// Children that Azure removes with another child, so they get no DELETE.
    pub inside: Vec<Key>,
    /// Children that go once no other is left.
    pub last: Vec<Key>,
    /// Children that other owners use too. The last of those deletes them.
    pub shared: Vec<Key>,
    /// Objects to delete that are no Azure resources.
    pub objects: Vec<Arc<Object>>,
    /// Which other owners have to go first. No child is touched, and no credential let go, till then.
    pub after: Option<Problem>,
    /// Why Azure would refuse the deletion just now.
    pub blocked: Option<Problem>,
    /// Resources that are the owner's to delete even though they may have no object yet.
    pub sent_inline: Vec<Entry>,
    /// Secrets to keep current meanwhile.
    pub secrets: Vec<Secret>,
}
