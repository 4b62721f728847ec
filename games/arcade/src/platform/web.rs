//! The page around the program. Its side of these functions is in `web/page.js`.

use std::cell::{OnceCell, RefCell};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::Result;
use clap::Parser;
use playproof_reports::replay::EXTENSION;

use crate::arcade::Arcade;
use crate::games::Title;
use crate::options::Options;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Writes as much of the command line as fits, a JSON list, and returns its whole length.
    fn page_arguments(buffer: *mut u8, capacity: usize) -> usize;
    // These only read, and the page cannot read outside the module's memory.
    safe fn page_download(name: *const u8, name_bytes: usize, text: *const u8, text_bytes: usize);
    safe fn page_receive_state(json: *const u8, json_bytes: usize);
    safe fn page_ask_for_file();
}

thread_local! {
    static ARCADE: OnceCell<Rc<RefCell<Arcade>>> = const { OnceCell::new() };
}

/// A bad option leaves the player in the menu, with the reason.
pub fn run() -> ExitCode {
    let arcade = options().and_then(Arcade::new).unwrap_or_else(|error| {
        let mut arcade = Arcade::new(Options::default()).expect("the defaults are valid");
        let error = error.to_string();
        arcade.tell(error.split("\n\n").next().unwrap_or_default().to_owned(), true);
        arcade
    });
    crate::show(ARCADE.with(|cell| Rc::clone(cell.get_or_init(|| Rc::new(arcade.into())))));
    ExitCode::SUCCESS
}

fn options() -> Result<Options> {
    // SAFETY: with no capacity, the page writes nothing.
    let mut json = vec![0; unsafe { page_arguments(std::ptr::null_mut(), 0) }];
    // SAFETY: the page writes at most `capacity` bytes, which is the length of `json`.
    unsafe { page_arguments(json.as_mut_ptr(), json.len()) };
    Ok(Options::try_parse_from(serde_json::from_slice::<Vec<String>>(&json)?)?)
}

/// Opens the browser's file dialog, which needs no advice. The page drops the file on the arcade.
pub fn ask_for_replay() -> Option<&'static str> {
    page_ask_for_file();
    None
}

/// Hands a replay to the browser as a download, and returns the file's name.
pub fn save_replay(title: Title, text: &str) -> Result<String> {
    let name = format!("{title}.{EXTENSION}");
    page_download(name.as_ptr(), name.len(), text.as_ptr(), text.len());
    Ok(name)
}

/// Answers the page's `arcadeState()`.
#[unsafe(no_mangle)]
extern "C" fn arcade_send_state() {
    let json = ARCADE.with(|cell| cell.get().map(|arcade| arcade.borrow().describe()));
    let json = json.unwrap_or_default().to_string();
    page_receive_state(json.as_ptr(), json.len());
}
