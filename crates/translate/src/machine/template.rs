//! AzureMachineTemplate: the `azure.json` of its machines, and their capacity.

use std::sync::Arc;

use capaso_api::AzureMachineTemplateSpec;
use capaso_aso::kind::USER_IDENTITY;
use capaso_plan::{Kind, Object, Observed, Plan, Problem, Provider};

use super::home::Home;
use super::{azure_json, capacity};
use crate::{Settings, kinds};

static CHILD_KINDS: [Kind; 1] = [Kind::aso(USER_IDENTITY)];

pub(crate) struct Template(pub Arc<Settings>);

impl Provider for Template {
    fn kind(&self) -> Kind {
        kinds::MACHINE_TEMPLATE
    }

    fn child_kinds(&self) -> &[Kind] {
        &CHILD_KINDS
    }

    /// One that belongs to a ClusterClass is only copied.
    fn concerns(&self, object: &Object) -> bool {
        object.owner(&Kind::CLUSTER).is_some()
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let spec = seen.owner.spec::<AzureMachineTemplateSpec>()?.template.spec;
        let (home, mut plan) = (Home::of(seen, &self.0)?, Plan::default());
        azure_json::add(&home, &spec.identities, &mut plan)?;
        capacity::report(&home, &home.location, &spec.vm, &mut plan)?;
        Ok(plan)
    }
}
