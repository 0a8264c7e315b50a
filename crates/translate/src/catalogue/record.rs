//! What the catalogue can say of a size and of a region.

use super::table::Record;

/// A VM size. `None` means unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Size {
    pub vcpus: Option<u32>,
    pub memory_mib: Option<u64>,
    pub gpus: Option<u32>,
    pub architecture: Option<Architecture>,
    pub accelerated_networking: Option<bool>,
    pub ephemeral_os_disk: Option<bool>,
    pub encryption_at_host: Option<bool>,
    pub premium_disks: Option<bool>,
    pub trusted_launch: Option<bool>,
    pub confidential: Option<bool>,
    /// `SCSI`, `NVMe` or both.
    pub disk_controllers: Option<Vec<String>>,
    /// The zones of the region in which the subscription can have it.
    pub zones: Option<Vec<String>>,
    /// The zones in which it takes ultra disks.
    pub ultra_disk_zones: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X64,
    Arm64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// Empty if it has none.
    pub zones: Vec<String>,
    /// The most that an availability set can have.
    pub fault_domains: Option<u32>,
}

impl Record for Size {
    const COLUMNS: &[&str] = &[
        "vCPUs",
        "memoryGiB",
        "gpus",
        "architecture",
        "acceleratedNetworking",
        "ephemeralOSDisk",
        "encryptionAtHost",
        "premiumDisks",
        "trustedLaunch",
        "confidential",
        "diskControllers",
        "zones",
        "ultraDiskZones",
    ];

    fn set(&mut self, column: &str, cell: &str) -> Result<(), &'static str> {
        match column {
            "vCPUs" => self.vcpus = Some(positive(cell)?),
            "memoryGiB" => self.memory_mib = Some(mebibytes(cell)?),
            "gpus" => self.gpus = Some(cell.parse().map_err(|_| "a whole number")?),
            "architecture" => self.architecture = Some(architecture(cell)?),
            "acceleratedNetworking" => self.accelerated_networking = Some(flag(cell)?),
            "ephemeralOSDisk" => self.ephemeral_os_disk = Some(flag(cell)?),
            "encryptionAtHost" => self.encryption_at_host = Some(flag(cell)?),
            "premiumDisks" => self.premium_disks = Some(flag(cell)?),
            "trustedLaunch" => self.trusted_launch = Some(flag(cell)?),
            "confidential" => self.confidential = Some(flag(cell)?),
            "diskControllers" => self.disk_controllers = Some(controllers(cell)?),
            "zones" => self.zones = Some(zones(cell)?),
            _ => self.ultra_disk_zones = Some(zones(cell)?),
        }
        Ok(())
    }
}

impl Record for Region {
    const COLUMNS: &[&str] = &["zones", "faultDomains"];

    fn set(&mut self, column: &str, cell: &str) -> Result<(), &'static str> {
        match column {
            "zones" => self.zones = zones(cell)?,
            _ => self.fault_domains = Some(positive(cell)?),
        }
        Ok(())
    }
}

fn positive(cell: &str) -> Result<u32, &'static str> {
    cell.parse().ok().filter(|number| *number > 0).ok_or("a whole number above 0")
}

fn mebibytes(gibibytes: &str) -> Result<u64, &'static str> {
    let number = gibibytes.parse::<f64>().ok().filter(|it| *it > 0.0 && *it < 1e9);
    number.map(|it| (it * 1024.0).round() as u64).ok_or("a number above 0, such as 3.5")
}

fn flag(cell: &str) -> Result<bool, &'static str> {
    match cell.to_ascii_lowercase().as_str() {
        "yes" | "true" => Ok(true),
        "no" | "false" => Ok(false),
        _ => Err("yes or no"),
    }
}

fn architecture(cell: &str) -> Result<Architecture, &'static str> {
    match cell.to_ascii_lowercase().as_str() {
        "x64" => Ok(Architecture::X64),
        "arm64" => Ok(Architecture::Arm64),
        _ => Err("x64 or Arm64"),
    }
}

fn controllers(cell: &str) -> Result<Vec<String>, &'static str> {
    let known = |name: &str| ["SCSI", "NVMe"].into_iter().find(|it| it.eq_ignore_ascii_case(name));
    let controllers = cell.split(',').map(|name| known(name).map(str::to_owned));
    controllers.collect::<Option<_>>().ok_or("SCSI, NVMe or SCSI,NVMe")
}

fn zones(cell: &str) -> Result<Vec<String>, &'static str> {
    if cell == "none" {
        return Ok(Vec::new());
    }
    let zones: Result<std::collections::BTreeSet<_>, _> = cell.split(',').map(positive).collect();
    Ok(zones.map_err(|_| "a list such as 1,2,3, or none")?.iter().map(u32::to_string).collect())
}
