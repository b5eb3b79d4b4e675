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

#[cfg(target_arch = "wasm32")]
fn main() {
    use eframe::wasm_bindgen::JsCast;
    wasm_bindgen_futures::spawn_local(async {
        let page = web_sys::window()
            .and_then(|window| window.document())
            .expect("this runs in a page");
        let [canvas, notice] =
            ["canvas", "notice"].map(|id| page.get_element_by_id(id).expect("index.html has it"));
        let app: eframe::AppCreator<'static> = Box::new(|_| Ok(Box::<Playground>::default()));
        match eframe::WebRunner::new()
            .start(canvas.unchecked_into(), Default::default(), app)
            .await
        {
            Ok(()) => notice.remove(),
            Err(error) => notice.set_text_content(Some(&format!(
                "The playground needs WebGL, and could not start: {error:?}"
            ))),
        }
    });
}
