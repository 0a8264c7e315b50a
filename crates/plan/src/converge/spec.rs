//! Whether a child holds the spec that is wanted.
//!
//! Children are read at ASO's storage version, where a spec may look different from how it was
//! written. So the child records a digest of what was written and the generation that this gave.

use std::borrow::Cow;

use serde_json::Value;

use crate::edit::Edit;
use crate::{Child, Claim, Entry, Observed, digest, keys};

/// A spec as it is written to one child.
pub(super) struct Spec<'a> {
    pub version: String,
    pub body: Cow<'a, Value>,
    digest: String,
}

impl<'a> Spec<'a> {
    /// `exports` is false for a resource that may be somebody else's, whose admin credentials
    /// ASO would otherwise copy into the namespace even under `skip`.
    pub fn new(seen: &Observed, entry: &'a Entry, child: Option<&Child>, exports: bool) -> Self {
        let mut body = Cow::Borrowed(&entry.spec);
        let mut version = entry.version.clone();
        if !exports && let Some(fields) = body.to_mut().as_object_mut() {
            fields.remove("operatorSpec");
        }
        let live = child.map(Child::live_spec);
        if entry.declared {
            // ASO fills this in, for some kinds with a name of its own making.
            let digest = digest(&[&version, &body.to_string()]);
            let name = live.as_ref().and_then(|live| live.get("azureName"));
            if let Some(name) = name.filter(|_| body.is_object() && body["azureName"].is_null()) {
                body.to_mut()["azureName"] = name.clone();
            }
            return Self { version, body, digest };
        }
        if let Some(live) = live {
            // ASO refuses a change of these, even of their case or form.
            for field in ["owner", "azureName"] {
                if !live[field].is_null() && live[field] != body[field] && body.is_object() {
                    body.to_mut()[field] = live[field].clone();
                }
            }
            // The version picks the API that ASO speaks to Azure, so an upgrade of capaso keeps it.
            if let Some(written) = live["originalVersion"].as_str()
                && written.contains("preview") == version.contains("preview")
                && seen.view.serves(&entry.kind, written)
            {
                written.clone_into(&mut version);
            }
        }
        Self { digest: digest(&[&version, &body.to_string()]), version, body }
    }

    /// The value of [`keys::APPLIED`] once this spec is the object's `generation`.
    pub fn record(&self, generation: i64) -> String {
        format!("{}/{generation}", self.digest)
    }

    /// Whether this is the last spec written, whatever has happened to the object since.
    pub fn was_written_to(&self, child: &Child) -> bool {
        child.object.annotation(keys::APPLIED).is_some_and(|it| it.starts_with(&self.digest))
    }

    /// A generation below the recorded one is no edit: the write changed nothing after all, or
    /// the object has been moved, which starts its generations anew.
    pub fn is_held_by(&self, child: &Child) -> bool {
        recorded(child).is_some_and(|(digest, generation)| {
            digest == self.digest && generation >= child.object.meta.generation
        })
    }
}

fn recorded(child: &Child) -> Option<(&str, i64)> {
    let (digest, generation) = child.object.annotation(keys::APPLIED)?.split_once('/')?;
    Some((digest, generation.parse().ok()?))
}

/// Makes somebody else's edit show even after a move has started the generations anew.
pub(crate) fn remember_edit(child: &Child, edit: &mut Edit) {
    if let Some((digest, _)) = recorded(child).filter(|(_, it)| *it < child.object.meta.generation)
    {
        edit.annotate(keys::APPLIED, Some(&format!("{digest}/0")));
    }
}

pub(super) fn exports(entry: &Entry, owned: bool) -> bool {
    owned || entry.declared || entry.claim == Claim::Adopted
}

pub(crate) fn holds_spec(seen: &Observed, entry: &Entry, child: &Child) -> bool {
    Spec::new(seen, entry, Some(child), exports(entry, child.is_owned())).is_held_by(child)
}
