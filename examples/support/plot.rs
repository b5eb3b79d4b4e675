//! SVG charts.

use anyhow::{Context, Result};
use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use std::{ops::Range, path::Path};

/// One panel of a picture.
pub type Panel<'a> = DrawingArea<SVGBackend<'a>, Shift>;
/// A named series of points.
pub type Series = (String, Vec<(f64, f64)>);

/// Okabe and Ito's colours, which stay apart under colour blindness.
pub const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

/// White, with this share of a colour.
pub fn tint(RGBColor(red, green, blue): RGBColor, share: f64) -> RGBColor {
    let mix = |channel: u8| 255 - (f64::from(255 - channel) * share) as u8;
    RGBColor(mix(red), mix(green), mix(blue))
}

/// Writes a picture of `N` panels side by side.
pub fn picture<const N: usize>(
    path: &Path,
    draw: impl FnOnce(&[Panel<'_>; N]) -> Result<()>,
) -> Result<()> {
    let root = SVGBackend::new(path, (560 * N as u32, 500)).into_drawing_area();
    root.fill(&WHITE)?;
    let panels = root.split_evenly((1, N));
    draw(panels[..].try_into()?)?;
    root.present()
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A chart with its title, and room for its axes.
pub fn frame<'a, 'b>(
    panel: &'a Panel<'b>,
    title: &str,
) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(panel);
    builder
        .caption(title, ("sans-serif", 20))
        .margin(16)
        .x_label_area_size(40)
        .y_label_area_size(60);
    builder
}

fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    });
    if low < high {
        low..high
    } else {
        low / 2.0..low.abs() + 1.0
    }
}

/// Curves on a logarithmic scale.
pub fn curves(panel: &Panel<'_>, title: &str, names: [&str; 2], all: &[Series]) -> Result<()> {
    let above_zero = |(name, points): &Series| {
        let points = points.iter().map(|&(x, y)| (x, y.max(1e-9)));
        (name.clone(), points.collect())
    };
    let all: Vec<Series> = all.iter().map(above_zero).collect();
    let y = span(all.iter().flat_map(|it| &it.1).map(|it| it.1));
    let y = 10_f64.powf(y.start.log10().floor())..1.5 * y.end;
    draw_lines(panel, title, names, &all, y.log_scale())
}

/// Curves on a plain scale.
pub fn lines(panel: &Panel<'_>, title: &str, names: [&str; 2], all: &[Series]) -> Result<()> {
    let y = span(all.iter().flat_map(|it| &it.1).map(|it| it.1));
    draw_lines(
        panel,
        title,
        names,
        all,
        y.start..y.end + (y.end - y.start) / 4.0,
    )
}

fn draw_lines(
    panel: &Panel<'_>,
    title: &str,
    [x_name, y_name]: [&str; 2],
    all: &[Series],
    y: impl AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
) -> Result<()> {
    let x = span(all.iter().flat_map(|it| &it.1).map(|it| it.0));
    let mut chart = frame(panel, title).build_cartesian_2d(x, y)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .x_desc(x_name)
        .y_desc(y_name)
        .x_label_formatter(&|x| format!("{x:.0}"))
        .y_label_formatter(&|y| format!("{}", *y as f32))
        .draw()?;
    for ((name, points), colour) in all.iter().zip(COLOURS.iter().cycle()) {
        let line = chart.draw_series(LineSeries::new(points.clone(), colour.stroke_width(2)))?;
        line.label(name)
            .legend(|(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
    }
    let mut legend = chart.configure_series_labels();
    Ok(legend
        .position(SeriesLabelPosition::UpperRight)
        .background_style(WHITE.mix(0.8))
        .draw()?)
}

/// Points that should lie on the diagonal.
pub fn scatter(
    panel: &Panel<'_>,
    title: &str,
    [x_name, y_name]: [&str; 2],
    points: &[(f64, f64)],
) -> Result<()> {
    let Range { start, end } = span(points.iter().flat_map(|&(x, y)| [x, y]));
    let range = start - (end - start) / 20.0..end + (end - start) / 20.0;
    let mut chart = frame(panel, title).build_cartesian_2d(range.clone(), range)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .x_desc(x_name)
        .y_desc(y_name)
        .draw()?;
    chart.draw_series(LineSeries::new(
        [(start, start), (end, end)],
        BLACK.mix(0.4),
    ))?;
    chart.draw_series(
        points
            .iter()
            .map(|&point| Circle::new(point, 3, COLOURS[0].mix(0.6).filled())),
    )?;
    Ok(())
}

/// The training loss of each epoch, and its validation loss under the name `held_out`.
pub fn losses(panel: &Panel<'_>, epochs: &[mlp::Epoch], held_out: &str) -> Result<()> {
    let series = |name: &str, loss: fn(&mlp::Epoch) -> Option<f64>| {
        (
            name.into(),
            epochs
                .iter()
                .filter_map(|epoch| Some((epoch.number as f64, loss(epoch)?)))
                .collect(),
        )
    };
    let all = [
        series("train", |epoch| Some(epoch.loss)),
        series(held_out, |epoch| epoch.validation_loss),
    ];
    curves(panel, "Loss", ["epoch", "loss"], &all)
}

/// A bar for each of the columns that matter most.
pub fn importances(panel: &Panel<'_>, report: &mlp::tables::Report) -> Result<()> {
    let shown = &report.importances[..report.importances.len().min(15)];
    let rises = span(shown.iter().map(|it| 1.05 * it.rise).chain([0.0]));
    let mut chart = frame(panel, "Columns that matter")
        .y_label_area_size(150)
        .build_cartesian_2d(rises, -0.5..shown.len() as f64 - 0.5)?;
    // The first bar is on top.
    let from_top = |place: f64| (shown.len() - 1) as f64 - place;
    let name = |&place: &f64| match shown.get(from_top(place) as usize) {
        Some(it) if place.fract() == 0.0 => {
            format!("{:.22}", it.column.replace(char::is_control, " "))
        }
        _ => String::new(),
    };
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .disable_y_mesh()
        .x_desc(format!("rise in the {} when shuffled", report.error_name()))
        .x_labels(6)
        .y_labels(shown.len() + 1)
        .y_label_formatter(&name)
        .draw()?;
    chart.draw_series(shown.iter().enumerate().map(|(index, it)| {
        let place = from_top(index as f64);
        Rectangle::new(
            [(0.0, place - 0.35), (it.rise, place + 0.35)],
            COLOURS[0].filled(),
        )
    }))?;
    Ok(())
}
