//! The image that a VM boots.

use capaso_api::machine::{ComputeGalleryImage, Image, MarketplaceImage, VmSpec};
use capaso_aso::ArmId;
use capaso_plan::{Pairs, Problem};
use serde_json::{Value, json};

use super::is_windows;
use super::vm::given_id;
use crate::fields::text;
use crate::names::segment;

/// Where the Cluster API project publishes an image for each Kubernetes release.
const GALLERY: &str = "ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019";

/// The releases from before that gallery, which are in the marketplace: for each, the date of its
/// Ubuntu image and of its Windows image.
const OLDER: &str = "1.27.14:20240517:20240515 1.27.15:20240612: 1.27.16:20240717: \
    1.28.1:20230829:20230830 1.28.2:20230918:20230918 1.28.3:20231023:20231023 \
    1.28.4:20231130:20231122 1.28.5:20240102:20240102 1.28.6:20240201:20240201 \
    1.28.7:20240223:20240223 1.28.8:20240327:20240327 1.28.9:20240418:20240418 \
    1.28.10:20240517:20240515 1.28.11:20240612:20240612 1.28.12:20240717:20240717 \
    1.29.1:20240206:20240201 1.29.2:20240223:20240223 1.29.3:20240327:20240327 \
    1.29.4:20240418:20240418 1.29.5:20240517:20240515 1.29.6:20240612:20240612 \
    1.29.7:20240717:20240717 1.30.0:20240506:20240418 1.30.1:20240517:20240515 \
    1.30.2:20240612:20240612 1.30.3:20240717:20240717";

/// What picks the image when the spec names none.
#[derive(Clone, Copy)]
pub(crate) struct Wish<'a> {
    pub version: Option<&'a str>,
    /// Those of the machine or pool, which can ask for a release of Windows.
    pub annotations: &'a Pairs,
}

pub(crate) fn choose(field: &str, spec: &VmSpec, wish: Wish) -> Result<Image, Problem> {
    if let Some(image) = &spec.image {
        return Ok(image.clone());
    }
    let version = wish.version.map(|it| it.trim_start_matches('v')).ok_or_else(|| {
        let remedy = "is not set, and no Kubernetes version says which to use; set either";
        Problem::invalid(format!("{field}.image"), remedy)
    })?;
    let windows = is_windows(spec);
    let name = if windows { windows_name(wish.annotations)? } else { "capi-ubun2-2404".to_owned() };
    if let Some(marketplace) = older(version, windows) {
        return Ok(Image { marketplace: Some(marketplace), ..Image::default() });
    }
    let (gallery, version) = (GALLERY.to_owned(), version.to_owned());
    let image = ComputeGalleryImage { gallery, name, version, ..ComputeGalleryImage::default() };
    Ok(Image { compute_gallery: Some(image), ..Image::default() })
}

fn windows_name(annotations: &Pairs) -> Result<String, Problem> {
    let given = |name: &str| annotations.get(name).filter(|it| !it.is_empty());
    if given("runtime").is_some_and(|it| it != "containerd") {
        return Err(Problem::invalid("metadata.annotations[runtime]", "must be containerd"));
    }
    let year = given("windowsServerVersion").unwrap_or("windows-2022").strip_prefix("windows-");
    let year = year.filter(|it| it.len() == 4 && it.bytes().all(|digit| digit.is_ascii_digit()));
    year.map(|year| format!("capi-win-{year}-containerd")).ok_or_else(|| {
        Problem::invalid("metadata.annotations[windowsServerVersion]", "must be like windows-2022")
    })
}

fn older(version: &str, windows: bool) -> Option<MarketplaceImage> {
    let dates = OLDER.split(' ').find_map(|row| row.strip_prefix(version)?.strip_prefix(':'))?;
    let date = dates.split(':').nth(windows.into()).filter(|it| !it.is_empty())?;
    let (offer, sku) = match windows {
        true => ("capi-windows", "windows-2019-containerd-gen1"),
        false => ("capi", "ubuntu-2204-gen1"),
    };
    Some(MarketplaceImage {
        publisher: "cncf-upstream".to_owned(),
        offer: offer.to_owned(),
        sku: sku.to_owned(),
        version: format!("{}.{date}", version.replacen('.', "", 1)),
        third_party_image: false,
    })
}

/// The VM's `imageReference`, and the `plan` under which the image is sold.
pub(crate) fn reference(field: &str, image: &Image) -> Result<(Value, Value), Problem> {
    let field = &format!("{field}.image");
    let plan = |publisher: &str, offer: &str, sku: &str| json!({"publisher": publisher, "product": offer, "name": sku});
    let private = |subscription: &str, group: &str, [gallery, name, version]: [&str; 3]| {
        let id = ArmId::group(segment(field, subscription)?, segment(field, group)?)
            .resource("Microsoft.Compute/galleries", segment(field, gallery)?)
            .nested("images", segment(field, name)?)
            .nested("versions", segment(field, version)?);
        Ok::<_, Problem>(json!({"reference": {"armId": id.as_str()}}))
    };

    if let Some(id) = text(&image.id) {
        // ASO takes only IDs in a subscription as references.
        let reference = match id.to_lowercase().trim_start_matches('/').split('/').next() {
            Some("communitygalleries") => json!({"communityGalleryImageId": id}),
            Some("sharedgalleries") => json!({"sharedGalleryImageId": id}),
            _ => json!({"reference": {"armId": given_id(&format!("{field}.id"), id)?.as_str()}}),
        };
        return Ok((reference, Value::Null));
    }
    if let Some(MarketplaceImage { publisher, offer, sku, version, third_party_image }) =
        &image.marketplace
    {
        let reference =
            json!({"publisher": publisher, "offer": offer, "sku": sku, "version": version});
        return Ok((reference, json!(third_party_image.then(|| plan(publisher, offer, sku)))));
    }
    if let Some(it) = &image.shared_gallery {
        let sold = text(&it.publisher).zip(text(&it.offer)).zip(text(&it.sku));
        return Ok((
            private(&it.subscription_id, &it.resource_group, [&it.gallery, &it.name, &it.version])?,
            json!(sold.map(|((publisher, offer), sku)| plan(publisher, offer, sku))),
        ));
    }
    let it = image.compute_gallery.as_ref().ok_or_else(|| {
        Problem::invalid(
            field,
            "must have one of id, marketplace, computeGallery and sharedGallery",
        )
    })?;
    let reference = match text(&it.subscription_id).zip(text(&it.resource_group)) {
        Some((subscription, group)) => {
            private(subscription, group, [&it.gallery, &it.name, &it.version])?
        }
        None => json!({"communityGalleryImageId": format!(
            "/CommunityGalleries/{}/Images/{}/Versions/{}",
            segment(field, &it.gallery)?,
            segment(field, &it.name)?,
            segment(field, &it.version)?,
        )}),
    };
    Ok((reference, json!(it.plan.as_ref().map(|it| plan(&it.publisher, &it.offer, &it.sku)))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_release_comes_from_the_marketplace_if_it_is_there() {
        let version = |release, windows| older(release, windows).map(|it| it.version);
        assert_eq!(version("1.28.1", false).as_deref(), Some("128.1.20230829"));
        assert_eq!(version("1.28.10", true).as_deref(), Some("128.10.20240515"));
        assert_eq!(version("1.27.15", true), None);
        assert_eq!(version("1.27.1", false), None);
        assert_eq!(version("1.30.4", false), None);
    }
}
