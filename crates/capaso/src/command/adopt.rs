//! `capaso adopt`: bring in an AKS cluster that the portal, the CLI or Terraform made.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use capaso_aso::ArmId;
use capaso_plan::{Key, Kind, View};
use capaso_translate::kinds;

use crate::adoption::{self, Adoption, Api, Wish, probe};
use crate::kubernetes::{DEPLOYMENT, dns_label};
use crate::management::installed::Configuration;
use crate::management::{Connection, Reach, Reader};
use crate::manifest::key_of;
use crate::native;
use crate::output;
use crate::procedure::{Change, Consent, Procedure, Wait, Writer};

#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 adopted, 1 declined or it would change Azure, 2 an unusable call or a failed step.

Examples:
  capaso adopt \"$(az aks show -g shop -n shop --query id -o tsv)\" --identity azure -o shop.yaml
  capaso adopt \"$ID\" --credential azure-credential --api aso --detach-on-delete --yes > shop.yaml")]
pub struct Args {
    /// The AKS cluster's ARM ID.
    #[arg(value_parser = cluster_id)]
    id: ArmId,
    /// The AzureClusterIdentity that signs in.
    #[arg(long, value_name = "[NAMESPACE/]NAME", required_unless_present = "credential")]
    identity: Option<String>,
    /// In its place, a credential Secret of ASO's. Only with --api aso.
    #[arg(long, value_name = "SECRET", conflicts_with = "identity")]
    credential: Option<String>,
    /// The API of the manifests.
    #[arg(long, value_enum, default_value_t = Api::Classic)]
    api: Api,
    /// The Cluster's name. Without it: the AKS cluster's.
    #[arg(long, value_parser = dns_label)]
    name: Option<String>,
    /// Deleting the Cluster or a MachinePool leaves it in Azure.
    #[arg(long)]
    detach_on_delete: bool,
    /// Where the manifests go. Without it: standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    connection: Connection,
}

fn cluster_id(text: &str) -> Result<ArmId, &'static str> {
    let id = ArmId::parse(text.trim()).filter(|id| {
        let group = id.parent();
        let r#type = "Microsoft.ContainerService/managedClusters";
        id.is_top_level() && group.is_some_and(|group| group.resource(r#type, id.name()) == *id)
    });
    id.ok_or("give /subscriptions/…/resourceGroups/…/providers/Microsoft.ContainerService/managedClusters/…")
}

pub fn run(args: Args) -> Result<ExitCode> {
    super::block_on(adopt(&args))
}

async fn adopt(args: &Args) -> Result<ExitCode> {
    let (api, namespace) = args.connection.open().await?;
    let wish = args.wish(&namespace)?;
    let reach = Reach { namespaces: vec![namespace.clone()], neighbours: true, secrets: true };
    let mut reader = Reader::of_clusters(api.clone(), reach).await?;
    reader.list_everywhere(&[DEPLOYMENT]).await?;
    let configuration = Configuration::installed(&reader.snapshot, Some(&namespace));
    adoption::check_unclaimed(&wish, &reader.snapshot)?;

    let has_secret = reader.complete(|it| it.get(&wish.credential).is_some()).await?;
    let secret = match &wish.identity {
        Some(_) => {
            let made =
                reader.complete(|it| adoption::credential(&wish, it, &configuration)).await?;
            Some(made.map_err(|why| anyhow!("--identity: {why}"))?)
        }
        None if has_secret => None,
        None => bail!("--credential: {} does not exist; create it", wish.credential),
    };
    let mut writer = Writer::new(&api, args.consent.timeout).await?;
    let mut found = probe::read(&mut writer, &wish, secret.as_ref()).await?;
    // After an interrupted run, the update may be ASO's first PUT.
    let (is_resumed, began) = (reader.snapshot.stored(&wish.cluster).is_some(), Instant::now());
    while is_resumed && found.is_updating() && began.elapsed() < args.consent.timeout.unsigned_abs()
    {
        tokio::time::sleep(Duration::from_secs(2)).await;
        found = probe::read(&mut writer, &wish, secret.as_ref()).await?;
    }
    let Adoption { manifests, obstacles, mut notes } = reader
        .complete(|it| adoption::of(&wish, &found, secret.as_ref(), it, &configuration))
        .await?;

    let will_be_ready = notes.is_empty();
    let own_secret = secret.filter(|_| wish.api == Api::Aso);
    let public = own_secret.as_ref().and_then(|it| native::public_credential(&wish.credential, it));
    if own_secret.is_some() {
        let git = if public.is_some() { "" } else { ", and is not among the manifests" };
        notes.push(format!("{} is a copy that does not follow the identity{git}", wish.credential));
    }
    notes.push(match wish.detach {
        true => "deleting the Cluster will leave all in Azure".to_owned(),
        false => {
            "deleting the Cluster will delete the AKS cluster, but not its group or network".into()
        }
    });
    notes.push(
        "remove it from Terraform's state or the like, or the two will undo each other".into(),
    );
    let text = native::file(public.iter().chain(&manifests))?;

    let speaks_aside = output::is_stdout(args.output.as_deref());
    let mut procedure = Procedure::default();
    (procedure.notes, procedure.obstacles, procedure.speaks_aside) =
        (notes, obstacles, speaks_aside);
    let keys: Vec<Key> = manifests.iter().map(key_of).collect();
    let exists = |key: &Key| reader.snapshot.stored(key).is_some();
    for key in keys.iter().filter(|key| !exists(&wish.cluster) && exists(key)) {
        let other = reader.snapshot.stored(key).and_then(|it| crate::manifest::cluster_of(it));
        if let Some(other) = other.filter(|it| *it != wish.cluster) {
            procedure.obstacles.push(format!("{key} belongs to {other}; use another namespace"));
        }
    }
    let secret = own_secret.map(|it| native::credential(&wish.credential, &it));
    let missing = secret.into_iter().chain(manifests).filter(|it| !exists(&key_of(it)));
    procedure.step(format!("Describe {} as {}", wish.id, wish.cluster), missing.map(Change::Apply));
    let owners = keys.into_iter().filter(|key| key.kind.group == capaso_api::GROUP).collect();
    procedure
        .step("Let capaso take it up", will_be_ready.then(|| Change::Await(Wait::ready(owners))));

    if procedure.obstacles.is_empty() {
        output::deliver(args.output.as_deref(), text.as_bytes())?;
    }
    if let Some(code) = procedure.propose(&args.consent) {
        return Ok(code);
    }
    procedure.carry_out(&api, &args.consent).await?;
    procedure.say(&format!("{} is adopted. Keep its manifests in Git.", wish.cluster));
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn wish(&self, namespace: &str) -> Result<Wish> {
        let own = self.id.name().to_lowercase();
        let is_usable = dns_label(&own).is_ok();
        if self.api == Api::Classic {
            ensure!(self.identity.is_some(), "--credential: the classic API takes only --identity");
            ensure!(
                is_usable,
                "the classic API cannot name a cluster {own}; use --api aso and --name"
            );
        }
        let name = self.name.clone().or(is_usable.then_some(own));
        let name =
            name.context("the AKS cluster's name is no Kubernetes name; give one with --name")?;
        let identity = self.identity.as_ref().map(|given| {
            let (namespace, name) = given.split_once('/').unwrap_or((namespace, given));
            kinds::IDENTITY.key(namespace, name)
        });
        let credential = self.credential.clone().unwrap_or_else(|| format!("{name}-aso-secret"));
        Ok(Wish {
            id: self.id.clone(),
            cluster: Kind::CLUSTER.key(namespace, &name),
            api: self.api,
            identity,
            credential: Kind::SECRET.key(namespace, &credential),
            detach: self.detach_on_delete,
        })
    }
}
