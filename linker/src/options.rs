//! What a caller asks of a link.

use alloc::{string::String, vec::Vec};
use lathe_isa::Target;

/// The caller's files. Paths use `/`, as they do in scripts.
pub trait Files {
    /// The contents of `path`, `None` if there is no such file, or the reason why it cannot be read.
    fn read(&self, path: &str) -> Result<Option<&[u8]>, String>;

    /// Has GCC compile its link-time code, and gives the names and contents of the objects that it makes.
    #[doc(hidden)]
    fn compile(&self, _: &LtoRequest) -> Result<Vec<(String, &[u8])>, String> {
        Err("this program cannot start GCC".into())
    }
}

/// What GCC's `lto-wrapper` needs to know.
#[doc(hidden)]
pub struct LtoRequest {
    /// Each object with link-time code, as `path` or `archive@offset`.
    pub files: Vec<String>,
    /// The contents of the file for `-fresolution`.
    pub resolutions: String,
    /// Whether the link also has objects of machine code.
    pub has_machine_code: bool,
}

/// The inputs and settings of a link. Each field names the GNU ld flag that it stands for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `-m`. Without it, the first object decides.
    pub target: Option<Target>,
    /// Files, libraries and scripts, in order.
    pub inputs: Vec<Input>,
    /// `-L`.
    pub search_paths: Vec<String>,
    /// `--sysroot`.
    pub sysroot: String,
    /// `--entry`.
    pub entry: Option<String>,
    /// `--undefined`.
    pub undefined: Vec<String>,
    /// `--require-defined`.
    pub required: Vec<String>,
    /// `--wrap`.
    pub wrapped: Vec<String>,
    /// Assignments, each as `name=expression`, that come before every script.
    pub definitions: Vec<String>,
    /// `--section-start`.
    pub section_starts: Vec<(String, u64)>,
    /// `-Ttext-segment` and its like, as `SEGMENT_START` names them.
    pub segment_starts: Vec<(String, u64)>,
    /// `--gc-sections`.
    pub gc_sections: bool,
    /// `--gc-keep-exported`.
    pub keep_exported: bool,
    /// `--print-gc-sections`.
    pub list_removed: bool,
    /// `--no-relax`.
    pub no_relax: bool,
    /// `--no-relax-gp`.
    pub no_relax_gp: bool,
    /// `--allow-multiple-definition`.
    pub allow_duplicates: bool,
    /// `--unresolved-symbols=ignore-all`.
    pub allow_undefined: bool,
    /// `--warn-unresolved-symbols`.
    pub warn_undefined: bool,
    /// `--no-enum-size-warning`.
    pub allow_enum_sizes: bool,
    /// `--no-wchar-size-warning`.
    pub allow_wchar_sizes: bool,
    /// `--no-warn-mismatch`.
    pub allow_mismatch: bool,
    /// `--no-check-sections`.
    pub allow_overlap: bool,
    /// `--fatal-warnings`.
    pub fatal_warnings: bool,
    /// `--eh-frame-hdr`.
    pub frame_index: bool,
    /// `--sort-section=name`.
    pub sort_by_name: bool,
    /// `--sort-section=alignment`.
    pub sort_by_alignment: bool,
    /// `--sort-common`.
    pub sort_common: SortCommon,
    /// `-z max-page-size`; `--nmagic` is a size of 1.
    pub page_size: Option<u32>,
    /// `-z execstack` or `-z noexecstack`. Without either, the objects decide.
    pub executable_stack: Option<bool>,
    /// `--orphan-handling`.
    pub orphans: Orphans,
    /// `--strip-debug` or `--strip-all`.
    pub strip: Strip,
    /// `--discard-all`.
    pub discard_locals: bool,
    /// `--build-id`.
    pub build_id: Option<BuildId>,
    /// `-Map`.
    pub map: bool,
    /// `--print-memory-usage`.
    pub memory_usage: bool,
    /// `-EB` or `-EL`, which the target must agree with.
    pub big_endian: Option<bool>,
    /// `--no-merge-exidx-entries`.
    pub keep_unwind_entries: bool,
    /// `--relocatable`. This and all below need the Cargo feature `all-link-flags`, which is on by default.
    pub relocatable: bool,
    /// `-d`: a partial link gives common symbols their space.
    pub define_commons: bool,
    /// `--force-group-allocation`: a partial link dissolves section groups.
    pub dissolve_groups: bool,
    /// `--emit-relocs`.
    pub emit_relocations: bool,
    /// `--enable-non-contiguous-regions`.
    pub non_contiguous_regions: bool,
    /// `--compress-debug-sections=zlib`.
    pub compress_debug: bool,
    /// `--cref`.
    pub cross_references: bool,
    /// `--trace-symbol`.
    pub traced: Vec<String>,
    /// `--out-implib`.
    pub import_library: bool,
    /// `--cmse-implib`: the import library lists only secure gateways.
    pub only_gateways: bool,
    /// `--in-implib`: an earlier import library, whose gateways keep their addresses.
    pub earlier_import_library: Option<String>,
    /// Objects with GCC's link-time code go to [`Files::compile`].
    #[doc(hidden)]
    pub lto: bool,
}

/// Firmware that carries the linker is smaller without the code behind this.
pub(crate) const HAS_ALL_FLAGS: bool = cfg!(feature = "all-link-flags");

impl Options {
    pub(crate) fn is_partial(&self) -> bool {
        HAS_ALL_FLAGS && self.relocatable
    }

    pub(crate) fn keeps_relocations(&self) -> bool {
        HAS_ALL_FLAGS && (self.relocatable || self.emit_relocations)
    }

    pub(crate) fn spills(&self) -> bool {
        HAS_ALL_FLAGS && self.non_contiguous_regions && !self.relocatable
    }

    pub(crate) fn needs_all_flags(&self) -> bool {
        let writes_more = self.relocatable | self.emit_relocations | self.compress_debug | self.import_library;
        writes_more | self.non_contiguous_regions | self.cross_references | self.lto
            || !self.traced.is_empty()
            || self.earlier_import_library.is_some()
            || matches!(self.build_id, Some(BuildId::Sha1 | BuildId::Md5))
    }
}

/// One input of a link.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// An object, an archive, or a script that adds to the main one.
    File(String),
    /// `-l`.
    Library(String),
    /// `-T`.
    Script(String),
    /// `--defsym`, as `name=expression`.
    Definition(String),
    /// `-b binary`, which holds for the files after it, or `-b` with an ELF format.
    Raw(bool),
    /// `--just-symbols`.
    SymbolsOf(String),
    /// `--start-group`.
    StartGroup,
    /// `--end-group`.
    EndGroup,
    /// `--whole-archive` or `--no-whole-archive`.
    WholeArchive(bool),
}

/// What becomes of a section that the script does not name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Orphans {
    /// It goes beside sections like it.
    #[default]
    Place,
    /// The same, with a warning.
    Warn,
    /// The link fails.
    Error,
    /// It is left out.
    Discard,
}

/// The order of each object's common symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SortCommon {
    /// That of GNU ld's symbol table.
    #[default]
    No,
    /// The greatest alignment first.
    Descending,
    /// The least alignment first.
    Ascending,
}

/// What the executable goes without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strip {
    /// Nothing.
    #[default]
    Nothing,
    /// Debug sections.
    Debug,
    /// Debug sections and symbols.
    All,
}

/// The contents of the build ID note.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuildId {
    /// A fast hash of the executable, this many bytes long.
    Hash(u8),
    /// The SHA-1 of the executable with zeros for its ID.
    Sha1,
    /// Its MD5, likewise.
    Md5,
    /// These bytes.
    Fixed(Vec<u8>),
}
