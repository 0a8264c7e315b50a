//! The ASO-native API.

mod adoption;
mod aks;
mod resources;

const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
const AKS: &str = "containerservice.azure.com/v1api20250801";
