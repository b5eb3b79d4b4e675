//! The decision surface, the network with its units, and the loss curves.

use super::experiment::{EDGE, Experiment, grid};
use crate::layout::{is_for_fingers, share_of_height};
use crate::widgets::{legend, still_plot};
use eframe::egui::{
    self, Align2, Color32, ColorImage, FontId, Pos2, Rect, Sense, Stroke, TextureHandle, Ui, pos2,
    vec2,
};
use egui_plot::{HLine, Line, LineStyle};
use mlp::Activation;
use mlp::ndarray::ArrayView1;

/// Class 0 and negative values; class 1 and positive ones.
pub const COLOURS: [Color32; 2] = [
    Color32::from_rgb(0, 114, 178),
    Color32::from_rgb(213, 94, 0),
];
const SURFACE_CELLS: usize = 64;
const UNIT_CELLS: usize = 20;

/// From blue at −1 through white to orange at 1.
fn tint(value: f32) -> Color32 {
    Color32::WHITE.lerp_to_gamma(COLOURS[usize::from(value > 0.0)], value.abs().min(1.0))
}

/// What the network answers over the plane. It is made again only after the network has changed.
pub struct Pictures {
    surface: TextureHandle,
    /// The inputs, and then each layer: its units one below the other.
    layers: Vec<TextureHandle>,
}

impl Pictures {
    pub fn of(experiment: &Experiment, ui: &Ui) -> Self {
        let texture = |size: [usize; 2], pixels| {
            ui.ctx().load_texture(
                "plane",
                ColorImage::new(size, pixels),
                egui::TextureOptions::LINEAR,
            )
        };
        let probabilities = experiment
            .network
            .predict(&grid(SURFACE_CELLS))
            .map(|all| all.into_iter().collect());
        let probabilities: Vec<f32> =
            probabilities.unwrap_or_else(|_| vec![0.5; SURFACE_CELLS * SURFACE_CELLS]);
        let surface = texture(
            [SURFACE_CELLS; 2],
            probabilities
                .iter()
                .map(|p| tint(0.8 * (p - 0.5)))
                .collect(),
        );

        let activations = [Activation::Linear]
            .into_iter()
            .chain(experiment.network.layers().map(|layer| layer.activation));
        let values = [grid(UNIT_CELLS)]
            .into_iter()
            .chain(experiment.activations(&grid(UNIT_CELLS)));
        let layers = values.zip(activations).map(|(values, activation)| {
            let unit = |values: ArrayView1<'_, f32>| {
                let largest = values.fold(1.0, |largest: f32, value| largest.max(value.abs()));
                values.mapv(|value| {
                    tint(if activation == Activation::Sigmoid {
                        2.0 * value - 1.0
                    } else {
                        value / largest
                    })
                })
            };
            texture(
                [UNIT_CELLS, UNIT_CELLS * values.ncols()],
                values.columns().into_iter().flat_map(unit).collect(),
            )
        });
        Self {
            surface,
            layers: layers.collect(),
        }
    }

    /// The surface under the points. Returns the point that was clicked or dragged to, and whether
    /// by a click.
    pub fn surface(
        &self,
        ui: &mut Ui,
        side: f32,
        experiment: &Experiment,
        show_test: bool,
        probe: [f32; 2],
    ) -> Option<([f32; 2], bool)> {
        let by_finger = is_for_fingers(ui);
        let sense = if by_finger {
            Sense::click()
        } else {
            Sense::click_and_drag()
        };
        let (response, painter) = ui.allocate_painter(vec2(side, side), sense);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::Role::Canvas, true, "decision surface")
        });
        let rect = response.rect;
        let scale = vec2(1.0, -1.0) * side / (2.0 * EDGE);
        let on_screen = |x: f32, y: f32| rect.center() + vec2(x, y) * scale;
        painter.image(
            self.surface.id(),
            rect,
            Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        for (set, is_test) in [(&experiment.train, false), (&experiment.test, true)]
            .into_iter()
            .take(1 + usize::from(show_test))
        {
            for (point, &class) in set.inputs.rows().into_iter().zip(&set.targets) {
                let [fill, rim] = if is_test {
                    [Color32::WHITE, COLOURS[class]]
                } else {
                    [COLOURS[class], Color32::WHITE]
                };
                painter.circle(
                    on_screen(point[0], point[1]),
                    3.5,
                    fill,
                    Stroke::new(1.0, rim),
                );
            }
        }
        painter.circle_stroke(
            on_screen(probe[0], probe[1]),
            7.0,
            Stroke::new(2.0, Color32::BLACK),
        );
        let point = (rect.clamp(response.interact_pointer_pos()?) - rect.center()) / scale;
        (response.clicked() || !by_finger).then(|| (point.into(), response.clicked()))
    }

    /// The units, each with its picture, joined by their weights.
    pub fn network(&self, ui: &mut Ui, experiment: &Experiment) {
        let units = |layer: usize| self.layers[layer].resolution()[1] / UNIT_CELLS;
        let tallest = (0..self.layers.len()).map(units).max().unwrap_or(1) as f32;
        // Each layer stands in the middle of its share of the width, and fills at most half of it.
        let gap = ui.available_width() / self.layers.len() as f32;
        let pitch = (share_of_height(ui, 0.3) / tallest)
            .clamp(18.0, 60.0)
            .min(gap / 2.0);
        let (response, painter) = ui.allocate_painter(
            vec2(ui.available_width(), 22.0 + pitch * tallest),
            Sense::hover(),
        );
        let rect = response.rect;
        let place = |layer: usize, unit: usize| {
            let down = 20.0 + pitch * (unit as f32 + 0.5 + (tallest - units(layer) as f32) / 2.0);
            Rect::from_center_size(
                rect.min + vec2(gap * (layer as f32 + 0.5), down),
                vec2(pitch - 3.0, pitch - 3.0),
            )
        };
        for (index, layer) in experiment
            .network
            .layers()
            .enumerate()
            .take(self.layers.len() - 1)
        {
            for ((unit, input), &weight) in layer.weights.indexed_iter() {
                let colour = COLOURS[usize::from(weight > 0.0)]
                    .gamma_multiply((0.15 + weight.abs() / 3.0).min(0.8));
                let ends = [
                    place(index, input).right_center(),
                    place(index + 1, unit).left_center(),
                ];
                painter.line_segment(ends, Stroke::new(weight.abs().clamp(0.3, 3.5), colour));
            }
        }
        for (layer, texture) in self.layers.iter().enumerate() {
            let title = match layer {
                0 => "x and y".into(),
                _ if layer == experiment.network.layers().len() => "output".into(),
                _ => format!("layer {layer}"),
            };
            painter.text(
                pos2(place(layer, 0).center().x, rect.top()),
                Align2::CENTER_TOP,
                title,
                FontId::proportional(13.0),
                Color32::DARK_GRAY,
            );
            for unit in 0..units(layer) {
                // Half a cell in from each edge, so that the neighbours do not bleed in.
                let [top, bottom] = [0.5, UNIT_CELLS as f32 - 0.5]
                    .map(|cell| (unit as f32 + cell / UNIT_CELLS as f32) / units(layer) as f32);
                painter.image(
                    texture.id(),
                    place(layer, unit),
                    Rect::from_x_y_ranges(0.0..=1.0, top..=bottom),
                    Color32::WHITE,
                );
                painter.rect_stroke(
                    place(layer, unit),
                    0.0,
                    Stroke::new(1.0, Color32::GRAY),
                    egui::StrokeKind::Outside,
                );
            }
        }
    }
}

pub fn losses(ui: &mut Ui, height: f32, experiment: &Experiment) {
    let sets = [
        ("train", Color32::BLACK),
        ("test", Color32::from_rgb(0, 158, 115)),
    ];
    let coin_toss = ("ln 2, a coin toss", Color32::GRAY);
    legend(ui, &[sets[0], sets[1], coin_toss]);
    let plot = still_plot("losses")
        .height(height)
        .x_axis_label("step")
        .y_axis_label("loss");
    plot.include_y(0.0)
        .include_y(0.8)
        .include_x(0.0)
        .include_x(100.0)
        .show(ui, |plot| {
            for (set, (name, colour)) in sets.into_iter().enumerate() {
                let points = experiment
                    .curve
                    .iter()
                    .map(|it| [it.step as f64, it.loss[set]]);
                plot.line(
                    Line::new(name, points.collect::<Vec<_>>())
                        .color(colour)
                        .width(1.5),
                );
            }
            let line = HLine::new(coin_toss.0, std::f64::consts::LN_2);
            plot.hline(line.style(LineStyle::dashed_loose()).color(coin_toss.1));
        });
}
