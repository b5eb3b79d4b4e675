//! Symbol sets that are dropped on the window.

use eframe::egui::Context;
use neural95::{ORIGINAL_MAX_OUTPUTS, SymbolSet, nfs};
use std::sync::mpsc::{Receiver, Sender, channel};

/// A larger symbol would not train and draw within a frame.
const MAX_PIXELS: usize = 256;
const UNREADABLE: &str =
    "it cannot be read. If it is a folder, drop the .NFS files that are in it.";

/// A dropped file's name, and its set or what is wrong with it.
type Dropped = (String, Result<SymbolSet, String>);

/// In a browser a dropped file is read later, so each passes through a channel.
pub struct Inbox {
    sender: Sender<Dropped>,
    receiver: Receiver<Dropped>,
}

impl Default for Inbox {
    fn default() -> Self {
        let (sender, receiver) = channel();
        Self { sender, receiver }
    }
}

impl Inbox {
    /// Starts to read this frame's files. Returns whether there are any.
    pub fn accept(&self, context: &Context) -> bool {
        let files = context.input(|input| input.raw.dropped_files.clone());
        let has_files = !files.is_empty();
        for file in files {
            let sender = self.sender.clone();
            let name = file
                .path()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            #[cfg(not(target_arch = "wasm32"))]
            {
                let set = if file.path().is_dir() {
                    Err(UNREADABLE.into())
                } else {
                    fitting(nfs::read(file.path(), None))
                };
                let _ = sender.send((name, set));
            }
            #[cfg(target_arch = "wasm32")]
            {
                let context = context.clone();
                wasm_bindgen_futures::spawn_local(async move {
                    let set = match file.bytes_async().await {
                        Ok(bytes) => fitting(nfs::decode(&bytes, nfs::Geometry::from_name(&name))),
                        Err(_) => Err(UNREADABLE.into()),
                    };
                    let _ = sender.send((name, set));
                    context.request_repaint();
                });
            }
        }
        has_files
    }

    /// Those that have been read since the last call.
    pub fn arrivals(&self) -> Vec<Dropped> {
        self.receiver.try_iter().collect()
    }
}

fn fitting(read: neural95::Result<SymbolSet>) -> Result<SymbolSet, String> {
    let set = read.map_err(|error| error.to_string())?;
    if set.width() * set.height() > MAX_PIXELS || set.symbols().len() > ORIGINAL_MAX_OUTPUTS {
        return Err(format!(
            "the playground takes at most {ORIGINAL_MAX_OUTPUTS} symbols of {MAX_PIXELS} pixels"
        ));
    }
    Ok(set)
}
