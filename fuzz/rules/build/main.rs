//! Copies the optimizer's source into `OUT_DIR` with a switch on each rule, and lists the rules in `rules.rs`.

mod switches;

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use quote::ToTokens;
use switches::Switches;
use syn::visit_mut::VisitMut;

const SOURCE: &str = "../../optimizer/src";
/// A rule of the verifier acts only on a fault in a pass.
const UNSWITCHED: &str = "verify";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let (out, mut switches) = (PathBuf::from(env::var("OUT_DIR")?), Switches::default());
    let mut work = vec![PathBuf::new()];
    while let Some(path) = work.pop() {
        let from = Path::new(SOURCE).join(&path);
        if from.is_dir() {
            fs::create_dir_all(out.join(&path))?;
            fs::read_dir(from)?.try_for_each(|entry| entry.map(|entry| work.push(path.join(entry.file_name()))))?;
            continue;
        }
        let text = fs::read_to_string(from)?;
        let mut file = syn::parse_file(&text)?;
        // `include!` takes no inner attributes.
        file.attrs.clear();
        file.items.retain(|item| !matches!(item, syn::Item::Mod(module) if module.ident == "tests"));
        if !path.starts_with(UNSWITCHED) {
            switches.enter_file(&path.to_string_lossy(), &text);
            switches.visit_file_mut(&mut file);
        }
        fs::write(out.join(&path), file.to_token_stream().to_string())?;
    }
    Ok(fs::write(out.join("rules.rs"), format!("{:#?}", switches.rules))?)
}
