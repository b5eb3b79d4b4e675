//! Opens the playground: as a window, or on the page's canvas.

use playground::Playground;

#[cfg(not(target_arch = "wasm32"))]
fn main() -> eframe::Result {
    let viewport = eframe::egui::ViewportBuilder::default().with_inner_size([1280.0, 860.0]);
    let options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    eframe::run_native(
        "mlp playground",
        options,
        Box::new(|_| Ok(Box::<Playground>::default())),
    )
}

/// `index.html` has a notice for each thing that can go wrong, and shows the one that `data-notice`
/// names.
#[cfg(target_arch = "wasm32")]
fn main() {
    use eframe::egui::Event;
    use eframe::wasm_bindgen::JsCast;
    wasm_bindgen_futures::spawn_local(async {
        let page = web_sys::window()
            .and_then(|window| window.document())
            .expect("this runs in a page");
        let canvas = page.get_element_by_id("canvas").expect("index.html has it");
        let options = eframe::WebOptions {
            // The browser must see fingers come and move, or it could not zoom by a pinch.
            should_prevent_default: Box::new(|event| {
                !matches!(
                    event,
                    Event::PointerButton { pressed: true, .. } | Event::PointerMoved(_)
                )
            }),
            ..Default::default()
        };
        let app: eframe::AppCreator<'static> = Box::new(|_| Ok(Box::<Playground>::default()));
        let started = eframe::WebRunner::new()
            .start(canvas.clone().unchecked_into(), options, app)
            .await;
        let notice = if started.is_ok() { "none" } else { "webgl" };
        canvas
            .set_attribute("data-notice", notice)
            .expect("the name is valid");
    });
}
