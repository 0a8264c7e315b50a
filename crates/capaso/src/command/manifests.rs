//! `capaso manifests`: the installation, so that the binary alone is enough.

use std::process::ExitCode;

use anyhow::Result;
use capaso_plan::Kind;

use crate::installation::{self, DEFAULT_IMAGE, DEFAULT_NAMESPACE};
use crate::kubernetes::{CRD, dns_label};
use crate::manifest::key_of;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  capaso manifests --image registry.example.com/capaso:v1 | kubectl apply --server-side -f -
  capaso manifests --monitoring | kubectl apply --server-side -f -")]
pub struct Args {
    /// The controller's image.
    #[arg(long, default_value = DEFAULT_IMAGE, value_parser = image)]
    image: String,
    /// The namespace in which the controller runs.
    #[arg(long, default_value = DEFAULT_NAMESPACE, value_parser = dns_label)]
    target_namespace: String,
    /// Leave out the CRDs and the Namespace. What remains can be deleted without harm to any cluster.
    #[arg(long)]
    controller_only: bool,
    /// Print instead the values for Azure Service Operator's Helm chart that capaso needs.
    #[arg(long, conflicts_with_all = ["image", "target_namespace", "controller_only"])]
    aso_values: bool,
    /// Print instead the ServiceMonitors, alerts and dashboard. They need the Prometheus Operator.
    #[arg(long, conflicts_with_all = ["image", "controller_only", "aso_values"])]
    monitoring: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut documents = if args.aso_values {
        vec![installation::aso_values()]
    } else if args.monitoring {
        installation::monitoring(&args.target_namespace)?
    } else {
        installation::objects(&args.image, &args.target_namespace)?
    };
    if args.controller_only {
        documents.retain(|it| ![Kind::NAMESPACE, CRD].contains(&key_of(it).kind));
    }
    let documents: Result<Vec<_>, _> = documents.iter().map(serde_saphyr::to_string).collect();
    output::print(&documents?.join("---\n"))?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn image(text: &str) -> Result<String, &'static str> {
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || "._-/:@".contains(letter);
    match !text.is_empty() && !text.contains("//") && text.chars().all(allowed) {
        true => Ok(text.to_owned()),
        false => Err("give a reference such as registry.example.com/capaso:v1"),
    }
}
