//! Finding and replacing the JoinConfiguration in what the kubeadm bootstrap provider writes.
//!
//! A cloud-config is a Jinja template first and YAML second, so it is not parsed and written anew:
//! other quotes could break an expression. Only the lines of the one file are replaced.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::Problem;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

/// Beside the JoinConfiguration under Ignition. It holds nothing that that file does not.
pub(super) const DISCOVERY_FILE: &str = "/etc/kubeadm-discovery.conf";
const CLOUD_CONFIG_FILE: &str = "path: /run/kubeadm/kubeadm-join-config.yaml";
const IGNITION_FILE: &str = "/etc/kubeadm.yml";

pub(super) enum UserData {
    CloudConfig(Vec<String>),
    Ignition(Value),
}

/// The data is never quoted, since it holds a token.
pub(super) fn refusal(what: &str) -> Problem {
    Problem::failed("BootstrapDataRefused", format!("the bootstrap data {what}"))
}

fn unrecognised() -> Problem {
    refusal(
        "has no JoinConfiguration where the kubeadm bootstrap provider puts it; use a KubeadmConfig",
    )
}

impl UserData {
    pub fn parse(data: &[u8]) -> Result<Self, Problem> {
        let text = str::from_utf8(data).map_err(|_| unrecognised())?;
        Ok(match serde_json::from_str(text) {
            Ok(config) => Self::Ignition(config),
            Err(_) => Self::CloudConfig(text.split('\n').map(str::to_owned).collect()),
        })
    }

    pub fn join_configuration(&self) -> Result<Value, Problem> {
        let text = match self {
            Self::CloudConfig(lines) => {
                content(lines).and_then(|(_, at)| lines.get(at)).map(|lines| {
                    let depth = lines.first().map_or(0, |first| indent(first));
                    lines
                        .iter()
                        .map(|line| line.get(depth..).unwrap_or_default())
                        .collect::<Vec<_>>()
                        .join("\n")
                })
            }
            Self::Ignition(config) => {
                let files = config["storage"]["files"].as_array();
                let file = files.and_then(|all| all.iter().find(|it| it["path"] == IGNITION_FILE));
                file.and_then(|it| data_url(it["contents"]["source"].as_str()?))
            }
        };
        let configuration: Option<Value> = text.and_then(|it| serde_saphyr::from_str(&it).ok());
        configuration.filter(|it| it["kind"] == "JoinConfiguration").ok_or_else(unrecognised)
    }

    /// Puts in this JoinConfiguration, and adds the file that it discovers the cluster by.
    pub fn replace(&mut self, configuration: &Value, kubeconfig: &str) -> Result<(), Problem> {
        let configuration = yaml(configuration);
        match self {
            Self::CloudConfig(lines) => {
                let (item, at) = content(lines).ok_or_else(unrecognised)?;
                let outer = " ".repeat(item);
                let block = |text: &str, depth: usize| -> Vec<String> {
                    text.lines().map(|line| format!("{}{line}", " ".repeat(depth))).collect()
                };
                let mut new = block(&configuration, lines.get(at.start).map_or(0, |it| indent(it)));
                new.push(format!("{outer}- path: {DISCOVERY_FILE}"));
                new.extend(block("owner: root:root\npermissions: '0600'\ncontent: |", item + 2));
                new.extend(block(kubeconfig, item + 4));
                lines.splice(at, new);
            }
            Self::Ignition(config) => {
                let files = config.pointer_mut("/storage/files").and_then(Value::as_array_mut);
                let files = files.ok_or_else(unrecognised)?;
                let file = files
                    .iter_mut()
                    .find(|it| it["path"] == IGNITION_FILE)
                    .ok_or_else(unrecognised)?;
                // Not base64: a script on the machine fills variables into this file.
                let contents = |text| json!({"source": format!("data:,{}", utf8_percent_encode(text, NON_ALPHANUMERIC))});
                file["contents"] = contents(&configuration);
                let mut added = file.clone();
                json_patch::merge(
                    &mut added,
                    &json!({"path": DISCOVERY_FILE, "mode": 0o600, "contents": contents(kubeconfig)}),
                );
                files.push(added);
            }
        }
        Ok(())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        match self {
            Self::CloudConfig(lines) => lines.join("\n").into_bytes(),
            Self::Ignition(config) => config.to_string().into_bytes(),
        }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The indent of the file's item in `write_files`, and the lines of its content, which ends it.
fn content(lines: &[String]) -> Option<(usize, Range<usize>)> {
    let is_item = |line: &String| {
        line.trim().strip_prefix('-').is_some_and(|it| it.trim() == CLOUD_CONFIG_FILE)
    };
    let item = lines.iter().position(is_item)?;
    let depth = indent(lines.get(item)?);
    let is_inside = |line: &&String| line.trim().is_empty() || indent(line) > depth;
    let end = item + 1 + lines.iter().skip(item + 1).take_while(is_inside).count();
    let key = (item..end).find(|at| lines.get(*at).is_some_and(|it| it.trim() == "content: |"))?;
    let (key_depth, body) = (indent(lines.get(key)?), lines.get(key + 1..end)?);
    let is_last = body.iter().all(|line| line.trim().is_empty() || indent(line) > key_depth);
    (is_last && !body.first()?.trim().is_empty()).then_some((depth, key + 1..end))
}

fn data_url(url: &str) -> Option<String> {
    let (form, data) = url.strip_prefix("data:")?.split_once(',')?;
    let bytes: Vec<u8> = percent_decode_str(data).collect();
    String::from_utf8(if form.ends_with(";base64") {
        BASE64_STANDARD.decode(bytes).ok()?
    } else {
        bytes
    })
    .ok()
}

/// Block-style YAML. Text gets the quotes that it does not hold, so that a Jinja expression keeps
/// its own.
pub(super) fn yaml(value: &Value) -> String {
    let quoted = |text: &str| {
        let needs_escapes = text.contains(|it: char| it.is_control());
        match needs_escapes || (text.contains('\'') && !text.contains('"')) {
            true => json!(text).to_string(),
            false => format!("'{}'", text.replace('\'', "''")),
        }
    };
    let entry = |lead: String, value: &Value| match yaml(value) {
        block if block.ends_with('\n') => {
            block.lines().fold(format!("{lead}\n"), |all, line| format!("{all}  {line}\n"))
        }
        scalar => format!("{lead} {scalar}\n"),
    };
    // kubeadm looks for `kind:` and `apiVersion:` without quotes in some places.
    let key = |name: &str| {
        let is_plain = name.len() > 3
            && name.bytes().all(|it| it.is_ascii_alphabetic())
            && !["true", "false", "null"].contains(&&*name.to_lowercase());
        format!("{}:", if is_plain { name.to_owned() } else { quoted(name) })
    };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().map(|(name, it)| entry(key(name), it)).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|it| entry("-".to_owned(), it)).collect()
        }
        Value::String(text) => quoted(text),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = r#"{{ ds.meta_data["local_hostname"] }}"#;
    const ZONE: &str = "zone={{ v1['availability_zone'] }}";

    fn cloud_config() -> String {
        format!(
            "## template: jinja\n#cloud-config\n\nwrite_files:\n-   {CLOUD_CONFIG_FILE}\n    owner: root:root\n    content: |\n      ---\n      \
             kind: JoinConfiguration\n      name: '{NAME}'\n      \n-   path: /other\n    content: \"kept\"\nruncmd:\n  - kubeadm join\n"
        )
    }

    #[test]
    fn a_cloud_config_keeps_its_header_its_expressions_and_its_other_files() {
        let mut data = UserData::parse(cloud_config().as_bytes()).unwrap();
        let mut configuration = data.join_configuration().unwrap();
        configuration["odd"] = json!({"it's": ["a\nb", "", "no", 1, {}, [], {"y": null}]});
        configuration["label"] = ZONE.into();
        data.replace(&configuration, "token: t\n").unwrap();
        assert_eq!(data.join_configuration(), Ok(configuration));

        let text = String::from_utf8(data.into_bytes()).unwrap();
        assert!(text.starts_with("## template: jinja\n#cloud-config\n"));
        assert!(text.contains(NAME) && text.contains(ZONE), "{text}");
        let whole: Value = serde_saphyr::from_str(&text).unwrap();
        let added = json!({"path": DISCOVERY_FILE, "owner": "root:root", "permissions": "0600", "content": "token: t\n"});
        assert_eq!(whole["write_files"][1], added);
        assert_eq!(whole["write_files"][2]["content"], "kept");
    }

    #[test]
    fn ignition_gets_the_same_two_files() {
        let file = json!({"filesystem": "root", "path": IGNITION_FILE, "contents": {"source": "data:,kind%3A%20JoinConfiguration%0A"}});
        let mut data =
            UserData::parse(json!({"storage": {"files": [file]}}).to_string().as_bytes()).unwrap();
        let configuration = json!({"kind": "JoinConfiguration", "name": "${HOST}"});
        data.replace(&configuration, "token: t\n").unwrap();
        assert_eq!(data.join_configuration(), Ok(configuration));
        let whole: Value = serde_json::from_slice(&data.into_bytes()).unwrap();
        let added = &whole["storage"]["files"][1];
        assert_eq!((&added["mode"], &added["filesystem"]), (&json!(384), &json!("root")));
        assert_eq!(data_url(added["contents"]["source"].as_str().unwrap()).unwrap(), "token: t\n");
    }

    #[test]
    fn anything_else_is_refused_without_being_quoted() {
        let whole = cloud_config();
        let cut = (0..whole.find("JoinConfiguration").unwrap()).map(|end| &whole[..end]);
        for text in cut.chain(["#!/bin/sh\nsecret", "[1]", "{\"storage\": 1}"]) {
            let refused = UserData::parse(text.as_bytes()).and_then(|it| it.join_configuration());
            assert_eq!(refused, Err(unrecognised()), "{text}");
        }
    }
}
