//! The plots of docs/performance.md.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use serde_json::Value;

use super::results;

/// Distinct under the common kinds of colour blindness.
const COLOURS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0)];

type Series<'a> = (&'a str, Vec<(f64, f64)>);

/// Draws what there are results for.
pub fn draw(folder: &Path) -> Result<()> {
    let number = |value: &Value, path: &str| value.pointer(path)?.as_f64();
    if let Some(beside) = results(folder, "beside")? {
        let series = |field: &str| {
            [("capaso", "capaso"), ("CAPZ", "capz")].map(|(name, provider)| {
                let sizes = beside[provider]["sizes"].as_array().into_iter().flatten();
                (
                    name,
                    sizes.filter_map(|it| number(it, "/clusters").zip(number(it, field))).collect(),
                )
            })
        };
        let panels = [
            ("Resident memory, MiB", "/residentMiB"),
            ("CPU seconds to provision one", "/cpuSecondsEach"),
        ];
        panel_by_panel(
            &folder.join("beside.svg"),
            panels.map(|(title, field)| (title, series(field))),
        )?;
    }
    if let Some(Value::Array(runs)) = results(folder, "scale")? {
        let series = |field: &str| {
            [("API server in memory", "memory"), ("real API server", "real")].map(
                |(name, server)| {
                    let runs = runs.iter().filter(|it| {
                        it["run"]["server"] == server && it["run"]["shape"] == "clusters"
                    });
                    (
                        name,
                        runs.filter_map(|it| number(it, "/run/count").zip(number(it, field)))
                            .collect(),
                    )
                },
            )
        };
        let panels = [
            ("Resident memory, MiB", "/phases/rest/residentMiB"),
            ("CPU seconds to provision all", "/phases/provision/cpuSeconds"),
        ];
        panel_by_panel(
            &folder.join("scale.svg"),
            panels.map(|(title, field)| (title, series(field))),
        )?;
    }
    Ok(())
}

/// Both axes are logarithmic, so growth in line with the fleet is a diagonal.
fn panel_by_panel(file: &Path, panels: [(&str, [Series; 2]); 2]) -> Result<()> {
    let canvas = SVGBackend::new(file, (880, 320)).into_drawing_area();
    canvas.fill(&WHITE)?;
    for (area, (title, series)) in canvas.split_evenly((1, 2)).iter().zip(panels) {
        let range = |of: fn(&(f64, f64)) -> f64| {
            let values =
                || series.iter().flat_map(|(_, points)| points).map(of).filter(|it| *it > 0.0);
            let (least, most) = (values().reduce(f64::min), values().reduce(f64::max));
            (least.unwrap_or(1.0) / 2.0..most.unwrap_or(1.0) * 4.0).log_scale()
        };
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 18))
            .margin(10)
            .x_label_area_size(40)
            .y_label_area_size(50)
            .build_cartesian_2d(range(|it| it.0), range(|it| it.1))?;
        let plain = |value: &f64| format!("{}", (value * 1000.0).round() / 1000.0);
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .x_label_formatter(&plain)
            .y_label_formatter(&plain)
            .x_desc("clusters")
            .draw()?;
        for ((name, points), colour) in
            series.iter().zip(COLOURS).filter(|(it, _)| !it.1.is_empty())
        {
            let line =
                LineSeries::new(points.clone(), colour.filled().stroke_width(2)).point_size(3);
            let sample =
                move |(x, y)| PathElement::new([(x, y), (x + 16, y)], colour.stroke_width(2));
            chart.draw_series(line)?.label(*name).legend(sample);
        }
        chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).draw()?;
    }
    Ok(canvas.present()?)
}
