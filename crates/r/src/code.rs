//! The R code in `R/`, put together for each way that R is started.

use std::path::Path;

/// Continues a sentence about what is missing.
pub const HOW_TO_INSTALL: &str = "install R and SparkR, as with `conda install -c conda-forge r-sparkr`";

const VALUES: &str = include_str!("../R/values.R");
const HOOK: [&str; 4] = [
    VALUES,
    include_str!("../R/hook.R"),
    include_str!("../R/corrections.R"),
    include_str!("../R/transport.R"),
];

/// It runs outside the global environment, which is the user's. It looks there last.
fn private(parts: &[&str]) -> String {
    format!("invisible(local(envir = new.env(parent = .BaseNamespaceEnv), {{\n{}\n}}))\n", parts.join("\n"))
}

fn literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub fn worker() -> String {
    private(&[VALUES, include_str!("../R/worker.R")])
}

/// The profile of a script that a driver runs.
pub fn profile() -> String {
    private(&HOOK)
}

/// What makes SparkR, in any R, start `firesteel r --backend` in place of a JVM.
pub fn setup_code(firesteel: &Path) -> String {
    let path = literal(&firesteel.to_string_lossy());
    let constants = format!("firesteel <- {path}\nhow_to_install <- {}", literal(HOW_TO_INSTALL));
    private(&[&[&*constants][..], &HOOK, &[include_str!("../R/launch.R")]].concat())
}

/// The profile of an R prompt with a session ready. It deletes its own file.
pub fn shell_profile(firesteel: &Path) -> String {
    setup_code(firesteel) + &private(&[include_str!("../R/shell.R")])
}
