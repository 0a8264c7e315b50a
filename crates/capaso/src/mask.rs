//! Keeps secrets out of what the commands print and archive.
//!
//! A field is masked for its name. Free text, such as a log, is scrubbed of every value that was
//! masked elsewhere, and of what looks like a key or a token.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde_json::Value;

pub const MASK: &str = "(secret)";

/// Parts of the names of fields that hold secrets.
const SECRET_WORDS: [&str; 14] = [
    "accesskey",
    "accountkey",
    "apikey",
    "commandtoexecute",
    "connectionstring",
    "credential",
    "customdata",
    "passwd",
    "password",
    "privatekey",
    "protected",
    "secret",
    "token",
    "userdata",
];
/// Endings of the names of fields that only say where a secret is.
const POINTER_ENDINGS: [&str; 7] = ["from", "id", "name", "namespace", "path", "ref", "reference"];
/// The parts of a bootstrap configuration that end up in a machine's bootstrap data.
const BOOTSTRAP_FIELDS: [&str; 8] = [
    "bootCommands",
    "files",
    "ignition",
    "initConfiguration",
    "joinConfiguration",
    "postKubeadmCommands",
    "preKubeadmCommands",
    "users",
];
/// A shorter value would also match innocent words.
const SHORTEST: usize = 8;

/// Each keeps its first group, and loses the rest of the match.
static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let shapes = [
        r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z)",
        r"()eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
        r"([?&]sig=)[A-Za-z0-9%+/=]+",
        r#"(://[^/\s:@"]+:)[^/\s"]+@"#,
        r#"((?i:customData)\\*"?\s*[:=]\s*\\*"?)[A-Za-z0-9+/=]{8,}"#,
    ];
    shapes.into_iter().filter_map(|shape| Regex::new(shape).ok()).collect()
});

fn is_secret_name(name: &str) -> bool {
    let name: String = name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
    SECRET_WORDS.iter().any(|word| name.contains(word))
        && !POINTER_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Masks values, and remembers them so that it knows them again in other text.
#[derive(Default)]
pub struct Masker {
    known: BTreeSet<String>,
}

impl Masker {
    /// Remembers a Secret's data, apart from the identifiers and addresses among it.
    pub fn learn(&mut self, data: &capaso_plan::SecretData) {
        let public = ["_ID", "_MODE", "_HOST", "_ENDPOINT", "_AUDIENCE", "format"];
        for (_, value) in data.iter().filter(|(key, _)| !public.iter().any(|it| key.ends_with(it)))
        {
            self.remember(&BASE64_STANDARD.encode(value));
            self.remember(String::from_utf8_lossy(value).trim());
        }
    }

    fn remember(&mut self, text: &str) {
        if text.len() >= SHORTEST && text != MASK {
            self.known.insert(text.to_owned());
            // As it stands in a JSON log.
            self.known.insert(Value::from(text).to_string().trim_matches('"').to_owned());
        }
    }

    /// Masks a whole Kubernetes object, and drops its bookkeeping, which repeats its content.
    pub fn manifest(&mut self, manifest: &mut Value) {
        let noise = serde_json::json!({"metadata": {
            "managedFields": null,
            "annotations": {"kubectl.kubernetes.io/last-applied-configuration": null},
        }});
        json_patch::merge(manifest, &noise);
        if manifest["kind"] == "Secret" {
            for field in ["data", "stringData"] {
                manifest.get_mut(field).into_iter().for_each(|data| mask_all(data, &mut |_| {}));
            }
        }
        self.fields(manifest);
    }

    /// Masks the secret fields of any part of an object. Only strings change.
    pub fn fields(&mut self, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                let is_variable =
                    fields.get("name").and_then(Value::as_str).is_some_and(is_secret_name);
                for (name, field) in fields {
                    if is_secret_name(name) || (is_variable && name == "value") {
                        self.secret(field);
                    } else if BOOTSTRAP_FIELDS.contains(&name.as_str()) {
                        // Names and paths in there are too common to hunt for elsewhere.
                        self.fields(field);
                        mask_all(field, &mut |_| {});
                    } else {
                        self.fields(field);
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.fields(item)),
            Value::String(text) => {
                // Such as a patch.
                if text.trim_start().starts_with('{')
                    && let Ok(original) = serde_json::from_str::<Value>(text)
                {
                    let mut masked = original.clone();
                    self.fields(&mut masked);
                    if masked != original {
                        *text = masked.to_string();
                    }
                }
                *text = scrub_shapes(text);
            }
            _ => {}
        }
    }

    fn secret(&mut self, value: &mut Value) {
        let is_reference = |fields: &serde_json::Map<String, Value>| {
            fields.contains_key("name")
                && fields.keys().all(|it| ["key", "name", "namespace"].contains(&it.as_str()))
        };
        match value {
            Value::Object(fields) if is_reference(fields) => {}
            Value::Object(fields) => fields.values_mut().for_each(|field| self.secret(field)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.secret(item)),
            _ => mask_all(value, &mut |text| self.remember(text)),
        }
    }

    /// Free text without the values that are known, or that look like secrets.
    pub fn text(&self, text: &str) -> String {
        let mut known: Vec<&String> = self.known.iter().filter(|it| text.contains(*it)).collect();
        known.sort_by_key(|it| std::cmp::Reverse(it.len()));
        scrub_shapes(&known.into_iter().fold(text.to_owned(), |text, it| text.replace(it, MASK)))
    }

    /// [`Masker::text`] on every string.
    pub fn strings(&self, value: &mut Value) {
        match value {
            Value::Object(fields) => fields.values_mut().for_each(|field| self.strings(field)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.strings(item)),
            Value::String(text) => *text = self.text(text),
            _ => {}
        }
    }
}

/// A copy with its secret fields masked.
pub fn masked(value: &Value) -> Value {
    let mut copy = value.clone();
    Masker::default().fields(&mut copy);
    copy
}

fn mask_all(value: &mut Value, seen: &mut dyn FnMut(&str)) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_all(field, seen)),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_all(item, seen)),
        Value::String(text) if !text.is_empty() => {
            seen(text);
            MASK.clone_into(text);
        }
        _ => {}
    }
}

fn scrub_shapes(text: &str) -> String {
    let scrub = |text: String, shape: &Regex| {
        let mask = |found: &regex::Captures| {
            let at = if found[0].ends_with('@') { "@" } else { "" };
            format!("{}{MASK}{at}", &found[1])
        };
        shape.replace_all(&text, mask).into_owned()
    };
    SHAPES.iter().fold(text.to_owned(), scrub)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_are_masked_and_pointers_to_them_are_not() {
        let pointers = json!({
            "clientSecret": {"name": "sp", "namespace": "ns"},
            "dataSecretName": "bootstrap",
            "operatorSpec": {"secrets": {"adminCredentials": {"name": "admin", "key": "value"}}},
            "serviceoperator.azure.com/credential-from": "credential",
            "disablePasswordAuthentication": true,
            "url": "https://example.com:443/a@b",
        });
        assert_eq!(masked(&pointers), pointers);

        let secrets = json!({
            "osProfile": {"customData": "hush"},
            "protectedSettings": {"anything": "hush"},
            "configurationSettings": {"db.admin_password": "hush"},
            "variables": [{"name": "apiToken", "value": "hush"}],
            "patches": [r#"{"spec": {"adminPassword": "hush"}}"#],
            "files": [{"path": "/etc/x", "content": "hush"}],
            "httpProxy": "http://user:hush@proxy:3128/",
            "script": "https://account.blob.example/x?sv=1&sig=hush",
            "note": "-----BEGIN RSA PRIVATE KEY-----\nhush\n-----END RSA PRIVATE KEY-----",
        });
        let shown = masked(&secrets);
        assert!(!shown.to_string().contains("hush"), "{shown:#}");
        assert_eq!(shown["httpProxy"], "http://user:(secret)@proxy:3128/");
    }

    #[test]
    fn a_value_that_was_masked_once_is_known_in_any_text() {
        let mut masker = Masker::default();
        masker.fields(&mut json!({"password": "first \"one\" here"}));
        let data = [("clientSecret", "the-second"), ("AZURE_CLIENT_ID", "a-client-id")];
        masker.learn(&data.into_iter().map(|(key, it)| (key.to_owned(), it.into())).collect());
        let log = r#"first \"one\" here, the-second, dGhlLXNlY29uZA==, a-client-id, \"customData\":\"I2Nsb3VkLWNvbmZpZw==\""#;
        assert_eq!(
            masker.text(log),
            r#"(secret), (secret), (secret), a-client-id, \"customData\":\"(secret)\""#
        );
    }
}
