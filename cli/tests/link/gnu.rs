//! Comparing with GNU ld.

use crate::common::Workspace;

impl Workspace {
    /// One with `shims/ld` and no `shims/as`.
    pub fn with_linker() -> Self {
        let workspace = Self::new();
        workspace.run("lathe shims shims && rm shims/as");
        workspace
    }

    /// Links with both linkers, and checks that the loaded bytes and the global symbols agree.
    #[track_caller]
    pub fn compare(&self, triple: &str, arguments: &str) {
        self.run(&format!("{triple}-ld {arguments} -o gnu"));
        self.run(&format!("lathe ld {arguments} -o ours"));
        let symbols = |file| {
            let listing = self.run(&format!("{triple}-nm -P --defined-only {file}"));
            let rows = listing.lines().map(|line| line.split(' ').collect::<Vec<_>>());
            rows.filter(|row| !row[0].starts_with('$')).map(|row| format!("{} {}", row[0], row[2])).collect::<Vec<_>>()
        };
        let ours = symbols("ours");
        let missing: Vec<_> = symbols("gnu").into_iter().filter(|symbol| !ours.contains(symbol)).take(12).collect();
        let name = |row: &String| row.split(' ').next().map(String::from);
        let instead: Vec<_> = ours.iter().filter(|row| missing.iter().any(|it| name(it) == name(row))).collect();
        assert!(missing.is_empty(), "GNU ld has {missing:#?}\nLathe has {instead:#?}");
        self.assert_same(&format!("{triple}-objcopy -O verilog FILE bytes && cat bytes"));
    }
}
