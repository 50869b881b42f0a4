//! Rules that tell `make` what an output depends on.

use std::path::Path;

fn escaped(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string().replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
}

pub fn rule(target: impl AsRef<Path>, sources: impl IntoIterator<Item: AsRef<Path>>) -> String {
    let sources: String = sources.into_iter().map(|source| format!(" {}", escaped(source))).collect();
    format!("{}:{sources}\n", escaped(target))
}
