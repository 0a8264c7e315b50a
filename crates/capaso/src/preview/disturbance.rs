//! What a rehearsal did to Azure, for the commands that promise to do nothing to it.

use capaso_aso::NOT_SETTINGS;
use serde_json::Value;

use super::{Action, Level, Preview, Resource};
use crate::diff::Field;
use crate::rehearsal::Rehearsal;

/// Each change and each refusal, in words. `is_news` tells whether a resource that gets its first
/// ASO object would really be created.
pub fn disturbances(rehearsal: &Rehearsal, is_news: &dyn Fn(&Resource) -> bool) -> Vec<String> {
    let preview = Preview::of(rehearsal);
    let refusals = preview.notes.iter().filter(|note| note.level == Level::Refused);
    let mut all: Vec<String> = refusals.map(super::Note::words).collect();
    for resource in &preview.resources {
        let name = format!("{} {}/{}", resource.kind, resource.namespace, resource.name);
        match resource.action {
            Action::Update => {
                let fields = resource.fields.iter().filter(|field| is_noticed(field));
                all.extend(fields.map(|field| format!("{name} would change in Azure: {field}")));
            }
            Action::CreateUnlessItExists if !is_news(resource) => {}
            Action::Create | Action::CreateUnlessItExists => {
                all.push(format!("{name} would be created in Azure"));
            }
            Action::Delete | Action::Replace => {
                all.push(format!("{name} would be deleted in Azure"))
            }
            Action::Leave | Action::Read | Action::Unchanged => {}
        }
    }
    all
}

/// AKS keeps a size or version that is left out, and takes an empty value for none.
fn is_noticed(Field { path, before, after }: &Field) -> bool {
    let top = path.split(['.', '[']).next().unwrap_or_default();
    let is_empty =
        |value: &Value| value.is_null() || *value == "" || (top == "osDiskSizeGB" && *value == 0);
    let is_same = (is_empty(before) && is_empty(after))
        || (before.is_number() && before.as_f64() == after.as_f64());
    !(is_same || (NOT_SETTINGS.contains(&top) && (before.is_null() || after.is_null())))
}
