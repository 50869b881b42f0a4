//! Starting GCC's `lto-wrapper`, which compiles link-time code through the same `-B` folder and `-Wa` flags as any
//! other code. GCC names it in the options for its linker plugin, whose part Lathe plays itself.

use lathe_driver::LtoRequest;
use std::{
    env, fs, io,
    process::{Command, Stdio},
};

pub struct Wrapper {
    program: String,
    options: Vec<String>,
    is_partial: bool,
}

impl Wrapper {
    /// From the values of `-plugin-opt`, if they are GCC's.
    pub fn new(mut options: Vec<String>, is_partial: bool) -> Option<Self> {
        let program = options.remove(options.iter().position(|option| option.contains("lto-wrapper"))?);
        Some(Self { program, options, is_partial })
    }

    /// Gives the name and contents of each object that GCC makes.
    pub fn run(&self, request: &LtoRequest) -> io::Result<Vec<(String, Vec<u8>)>> {
        let folder = tempfile::tempdir()?;
        let (resolutions, list) = (folder.path().join("resolutions"), folder.path().join("arguments"));
        fs::write(&resolutions, &request.resolutions)?;
        let mut arguments = vec![format!("-fresolution={}", resolutions.display())];
        if !self.options.iter().any(|option| option == "-linker-output-known") {
            // One object cannot hold link-time code beside other objects' machine code.
            let partial = if request.has_machine_code { "nolto-rel" } else { "rel" };
            arguments.push(format!("-flinker-output={}", if self.is_partial { partial } else { "exec" }));
        }
        let quote = |word: &String| format!("\"{}\"\n", word.replace('\\', "\\\\").replace('"', "\\\""));
        fs::write(&list, arguments.iter().chain(&request.files).map(quote).collect::<String>())?;
        let ended =
            Command::new(&self.program).arg(format!("@{}", list.display())).stderr(Stdio::inherit()).output()?;
        if !ended.status.success() {
            return Err(io::Error::other(ended.status.to_string()));
        }
        let flags = env::var("COLLECT_GCC_OPTIONS").unwrap_or_default();
        let are_kept = flags.contains("'-save-temps") || flags.contains("'-flto-incremental=");
        let take = |path: &str| {
            let contents = fs::read(path)?;
            if !are_kept && !request.files.iter().any(|input| input == path) {
                fs::remove_file(path)?;
            }
            Ok((path.into(), contents))
        };
        String::from_utf8_lossy(&ended.stdout).lines().map(take).collect()
    }
}
