//! What a kubelet would make of a Deployment. No pod runs on the bed, so its command line becomes a
//! process.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use serde_json::{Value, json};

use crate::api_server::ApiServer;
use crate::network::is_isolated;
use crate::objects::{Objects, items, text};
use crate::{folder, tools};

/// A pod that the API server would admit, with its container `manager`.
pub struct Pod {
    pub(crate) service_account: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) env: Vec<(String, String)>,
    container: Value,
}

impl Pod {
    /// Fails if admission refuses the Deployment's pod, or its environment needs a missing Secret.
    pub async fn of(objects: &Objects, namespace: &str, deployment: &str) -> Result<Self> {
        let found = objects.get("Deployment", namespace, deployment).await?;
        let found = found.with_context(|| format!("{namespace} has no Deployment {deployment}"))?;
        ensure!(found["spec"]["replicas"] != 0, "Deployment {deployment} is scaled to zero");
        let pod = Self::admit(objects, namespace, &found["spec"]["template"]).await?;
        let container = items(&pod["spec"]["containers"]).iter().find(|it| it["name"] == "manager");
        let container = container.context("no container is named manager")?.clone();

        let mut env = Vec::new();
        for variable in items(&container["env"]) {
            let name = text(&variable["name"]);
            let value = value(objects, &pod, variable).await;
            let value = value.with_context(|| format!("cannot set {name} for {deployment}"))?;
            env.extend(value.map(|value| (name.to_owned(), value)));
        }
        Ok(Self {
            service_account: text(&pod["spec"]["serviceAccountName"]).to_owned(),
            arguments: strings(&container["args"]),
            env,
            container,
        })
    }

    /// Has the API server judge a pod template, without storing a pod.
    pub async fn admit(objects: &Objects, namespace: &str, template: &Value) -> Result<Value> {
        let mut pod = template.clone();
        pod["metadata"]["generateName"] = json!("pod-");
        let path = format!("/api/v1/namespaces/{namespace}/pods?dryRun=All");
        objects.send(Method::POST, &path, "application/json", &pod).await
    }

    /// The container's `command`.
    pub(crate) fn command(&self) -> Vec<String> {
        strings(&self.container["command"])
    }

    /// The port and path that a probe, such as `readinessProbe`, asks for.
    pub(crate) fn probe(&self, probe: &str) -> Result<(&str, &str)> {
        let request = self.container[probe].get("httpGet").context(probe.to_owned())?;
        Ok((text(&request["port"]), text(&request["path"])))
    }

    /// Moves a named port of the container to another, in the argument that opens it.
    pub(crate) fn move_port(&mut self, name: &str, new: u16) -> Result<()> {
        let port = items(&self.container["ports"]).iter().find(|port| port["name"] == name);
        let port = port.with_context(|| format!("the container has no port {name}"))?;
        let old = format!("=:{}", port["containerPort"]);
        let argument = self.arguments.iter_mut().find(|argument| argument.ends_with(&old));
        let argument = argument.with_context(|| format!("no argument opens the port {name}"))?;
        let host = if is_isolated() { "" } else { "127.0.0.1" };
        *argument = argument.replace(&old, &format!("={host}:{new}"));
        Ok(())
    }
}

async fn value(objects: &Objects, pod: &Value, variable: &Value) -> Result<Option<String>> {
    let Some(source) = variable.get("valueFrom") else {
        return Ok(Some(text(&variable["value"]).to_owned()));
    };
    if let Some((part, field)) = text(&source["fieldRef"]["fieldPath"]).split_once('.') {
        return Ok(Some(text(&pod[part][field]).to_owned()));
    }
    let reference = source.get("secretKeyRef").context("the bed does not know this source")?;
    let (name, key) = (text(&reference["name"]), text(&reference["key"]));
    let secret = objects.get("Secret", text(&pod["metadata"]["namespace"]), name).await?;
    match secret.as_ref().and_then(|secret| secret["data"][key].as_str()) {
        Some(encoded) => Ok(Some(String::from_utf8(BASE64_STANDARD.decode(encoded)?)?)),
        None if reference["optional"] == true => Ok(None),
        None => bail!("there is no Secret {name} with the key {key}"),
    }
}

fn strings(list: &Value) -> Vec<String> {
    items(list).iter().map(|item| text(item).to_owned()).collect()
}

/// What stands in for a container's image.
pub enum Program {
    /// A program that sees this machine's files.
    Binary(PathBuf),
    /// A program that sees only those of its image.
    Image(Root),
}

impl Program {
    /// The program with no arguments, and none of our environment.
    pub fn entrypoint(&self) -> Result<Command> {
        match self {
            Self::Image(root) => root.entrypoint(),
            Self::Binary(path) => {
                let mut command = Command::new(path);
                command.env_clear();
                Ok(command)
            }
        }
    }
}

/// An unpacked image: the files in `rootfs/`, and the image's `config` section in `config.json`.
pub struct Root {
    files: PathBuf,
    config: Value,
}

impl Root {
    pub fn at(folder: &Path) -> Result<Self> {
        let config = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
        Ok(Self { files: folder.join("rootfs"), config })
    }

    pub fn entrypoint(&self) -> Result<Command> {
        self.command(&strings(&self.config["Entrypoint"]))
    }

    /// Runs as the image's user, who must not be root, with the image's files as the only ones.
    pub(crate) fn command(&self, words: &[String]) -> Result<Command> {
        let user = text(&self.config["User"]).split_once(':');
        let user = user.filter(|(user, _)| user.parse().is_ok_and(|id: u32| id != 0));
        let (user, group) = user.context("the image's User is not the uid:gid of a non-root")?;
        let mut command = Command::new(tools::on_path("unshare").context("install util-linux")?);
        let env = items(&self.config["Env"]).iter().filter_map(|it| text(it).split_once('='));
        command.env_clear().envs(env).args(["--map-user", user, "--map-group", group]);
        command.arg("--root").arg(&self.files).args(words);
        Ok(command)
    }

    /// Adds what a pod finds its API server by: the ServiceAccount's files, and the environment
    /// that this returns.
    pub(crate) fn connect(
        &self,
        server: &ApiServer,
        namespace: &str,
        token: &str,
    ) -> Result<[(&str, String); 2]> {
        let account = self.files.join("var/run/secrets/kubernetes.io/serviceaccount");
        fs::create_dir_all(&account)?;
        folder::write(&account, "ca.crt", server.authority().pem())?;
        folder::write(&account, "namespace", namespace)?;
        folder::write(&account, "token", token)?;
        let port = server.url().rsplit(':').next().unwrap_or_default();
        Ok([
            ("KUBERNETES_SERVICE_HOST", "127.0.0.1".to_owned()),
            ("KUBERNETES_SERVICE_PORT", port.to_owned()),
        ])
    }
}
