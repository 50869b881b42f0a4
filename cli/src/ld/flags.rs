//! GNU ld's flags. A long flag takes one dash or two, and its value follows `=` or is the next word; a short flag's
//! value follows at once or is the next word.

use crate::output;
use lathe_driver::{BuildId, LinkInput, LinkOptions, Orphans, SortCommon, Strip, Target};
use std::ffi::OsString;

/// What a command line asks for.
#[derive(Default)]
pub struct Call {
    pub options: LinkOptions,
    pub output: Option<String>,
    pub import_library: Option<String>,
    pub plugin_options: Vec<String>,
    pub map: Option<String>,
    pub dependency_file: Option<String>,
    pub shows_help: bool,
    pub shows_version: bool,
    pub only_version: bool,
    pub shows_script: bool,
    pub traces: bool,
    pub shows_time: bool,
    pub hides_warnings: bool,
    default_script: Option<String>,
    /// The state of `--whole-archive`, and what `--push-state` saved of it.
    whole_archive: bool,
    saved: Vec<bool>,
}

enum Action {
    Switch(fn(&mut Call)),
    Value(fn(&mut Call, String) -> Result<(), String>),
    /// The value can only follow `=`.
    Optional(fn(&mut Call, Option<&str>) -> Result<(), String>),
    Refuse(&'static str),
}
use Action::*;

const DYNAMIC: Action = Refuse("Lathe does no dynamic linking; link with -static");

/// The keywords of `-z` that concern only dynamic linking or page protection.
const IDLE_KEYWORDS: &str = "combreloc common-page-size defs global initfirst interpose lazy loadfltr nocombreloc nocommon \
    nocopyreloc nodefaultlib nodelete nodlopen nodump nopack-relative-relocs norelro noseparate-code nostart-stop-gc \
    notext now origin pack-relative-relocs relro text textoff undefs";

/// Spellings, parted by spaces, and what they do.
#[rustfmt::skip]
const FLAGS: &[(&str, Action)] = &[
    ("o output", Value(|call, path| set(&mut call.output, Some(path)))),
    ("m", Value(|call, name| set(&mut call.options.target, Some(emulation(&name)?)))),
    ("target", Value(|call, name| set(&mut call.options.target, Some(name.parse().map_err(|it| format!("{it}"))?)))),
    ("l library", Value(|call, name| add(&mut call.options.inputs, LinkInput::Library(name)))),
    ("L library-path", Value(|call, path| add(&mut call.options.search_paths, path))),
    ("T script", Value(|call, path| add(&mut call.options.inputs, LinkInput::Script(path)))),
    ("dT default-script", Value(|call, path| set(&mut call.default_script, Some(path)))),
    ("b format", Value(|call, name| match name.as_str() {
        "binary" | "default" => add(&mut call.options.inputs, LinkInput::Raw(name == "binary")),
        _ if name.starts_with("elf") => add(&mut call.options.inputs, LinkInput::Raw(false)),
        _ => Err("an input is ELF or `binary`".into()),
    })),
    ("plugin-opt", Value(|call, option| add(&mut call.plugin_options, option))),
    ("EB", Switch(|call| call.options.big_endian = Some(true))),
    ("EL", Switch(|call| call.options.big_endian = Some(false))),
    ("r i relocatable Ur", Switch(|call| call.options.relocatable = true)),
    ("d dc dp", Switch(|call| call.options.define_commons = true)),
    ("force-group-allocation", Switch(|call| call.options.dissolve_groups = true)),
    ("q emit-relocs", Switch(|call| call.options.emit_relocations = true)),
    ("cmse-implib", Switch(|call| call.options.only_gateways = true)),
    ("in-implib", Value(|call, path| set(&mut call.options.earlier_import_library, Some(path)))),
    ("out-implib", Value(|call, path| set(&mut call.import_library, Some(path)))),
    ("enable-non-contiguous-regions", Switch(|call| call.options.non_contiguous_regions = true)),
    ("R just-symbols", Value(|call, path| add(&mut call.options.inputs, LinkInput::SymbolsOf(path)))),
    ("sysroot", Value(|call, path| set(&mut call.options.sysroot, path))),
    ("( start-group", Switch(|call| call.options.inputs.push(LinkInput::StartGroup))),
    (") end-group", Switch(|call| call.options.inputs.push(LinkInput::EndGroup))),
    ("whole-archive", Switch(|call| call.set_whole_archive(true))),
    ("no-whole-archive", Switch(|call| call.set_whole_archive(false))),
    ("push-state", Switch(|call| call.saved.push(call.whole_archive))),
    ("pop-state", Switch(|call| call.saved.pop().into_iter().for_each(|whole| call.set_whole_archive(whole)))),
    ("e entry thumb-entry", Value(|call, name| set(&mut call.options.entry, Some(name)))),
    ("u undefined", Value(|call, name| add(&mut call.options.undefined, name))),
    ("require-defined", Value(|call, name| add(&mut call.options.required, name))),
    ("wrap", Value(|call, name| add(&mut call.options.wrapped, name))),
    ("defsym", Value(|call, text| add(&mut call.options.inputs, LinkInput::Definition(text)))),
    ("section-start", Value(|call, text| {
        let (name, address) = text.split_once('=').ok_or("expected SECTION=ADDRESS")?;
        start(&mut call.options.section_starts, name, address)
    })),
    ("Ttext", Value(|call, address| start(&mut call.options.section_starts, ".text", &address))),
    ("Tdata", Value(|call, address| start(&mut call.options.section_starts, ".data", &address))),
    ("Tbss", Value(|call, address| start(&mut call.options.section_starts, ".bss", &address))),
    ("Ttext-segment image-base", Value(|call, it| start(&mut call.options.segment_starts, "text-segment", &it))),
    ("Trodata-segment", Value(|call, it| start(&mut call.options.segment_starts, "rodata-segment", &it))),
    ("gc-sections", Switch(|call| call.options.gc_sections = true)),
    ("gc-keep-exported", Switch(|call| call.options.keep_exported = true)),
    ("no-gc-sections", Switch(|call| call.options.gc_sections = false)),
    ("print-gc-sections", Switch(|call| call.options.list_removed = true)),
    ("no-print-gc-sections", Switch(|call| call.options.list_removed = false)),
    ("no-merge-exidx-entries", Switch(|call| call.options.keep_unwind_entries = true)),
    ("relax", Switch(|call| call.options.no_relax = false)),
    ("no-relax", Switch(|call| call.options.no_relax = true)),
    ("relax-gp", Switch(|call| call.options.no_relax_gp = false)),
    ("no-relax-gp", Switch(|call| call.options.no_relax_gp = true)),
    ("allow-multiple-definition", Switch(|call| call.options.allow_duplicates = true)),
    ("unresolved-symbols", Value(|call, how| {
        set(&mut call.options.allow_undefined, how == "ignore-all" || how == "ignore-in-object-files")
    })),
    ("warn-unresolved-symbols", Switch(|call| call.options.warn_undefined = true)),
    ("error-unresolved-symbols", Switch(|call| call.options.warn_undefined = false)),
    ("no-enum-size-warning", Switch(|call| call.options.allow_enum_sizes = true)),
    ("no-wchar-size-warning", Switch(|call| call.options.allow_wchar_sizes = true)),
    ("w no-warnings", Switch(|call| (call.hides_warnings, call.options.fatal_warnings) = (true, false))),
    ("no-warn-mismatch", Switch(|call| call.options.allow_mismatch = true)),
    ("check-sections", Switch(|call| call.options.allow_overlap = false)),
    ("no-check-sections", Switch(|call| call.options.allow_overlap = true)),
    ("fatal-warnings", Switch(|call| call.options.fatal_warnings = true)),
    ("no-fatal-warnings", Switch(|call| call.options.fatal_warnings = false)),
    ("eh-frame-hdr", Switch(|call| call.options.frame_index = true)),
    ("no-eh-frame-hdr", Switch(|call| call.options.frame_index = false)),
    ("sort-section", Value(|call, key| {
        call.options.sort_by_name = choose(&key, &[("name", true), ("alignment", false)])?;
        set(&mut call.options.sort_by_alignment, !call.options.sort_by_name)
    })),
    ("sort-common", Optional(|call, order| {
        let choices = [("descending", SortCommon::Descending), ("ascending", SortCommon::Ascending)];
        set(&mut call.options.sort_common, choose(order.unwrap_or("descending"), &choices)?)
    })),
    ("orphan-handling", Value(|call, how| {
        use Orphans::*;
        let choices = [("place", Place), ("warn", Warn), ("error", Error), ("discard", Discard)];
        set(&mut call.options.orphans, choose(&how, &choices)?)
    })),
    ("n nmagic N omagic", Switch(|call| call.options.page_size = Some(1))),
    ("z", Value(Call::keyword)),
    ("s strip-all", Switch(|call| call.options.strip = Strip::All)),
    ("S strip-debug", Switch(|call| if call.options.strip != Strip::All { call.options.strip = Strip::Debug })),
    ("x discard-all", Switch(|call| call.options.discard_locals = true)),
    ("build-id", Optional(|call, style| set(&mut call.options.build_id, style.map_or(Ok(Some(BuildId::Hash(20))), build_id)?))),
    ("compress-debug-sections", Value(|call, how| {
        set(&mut call.options.compress_debug, choose(&how, &[("none", false), ("zlib", true), ("zlib-gabi", true)])?)
    })),
    ("Map", Value(|call, path| set(&mut call.map, Some(path)))),
    ("M print-map", Switch(|call| call.map = Some("-".into()))),
    ("print-memory-usage", Switch(|call| call.options.memory_usage = true)),
    ("dependency-file", Value(|call, path| set(&mut call.dependency_file, Some(path)))),
    ("t trace", Switch(|call| call.traces = true)),
    ("y trace-symbol", Value(|call, name| add(&mut call.options.traced, name))),
    ("cref", Switch(|call| call.options.cross_references = true)),
    ("stats", Switch(|call| call.shows_time = true)),
    ("help", Switch(|call| call.shows_help = true)),
    ("v V", Switch(|call| call.shows_version = true)),
    ("version", Switch(|call| (call.shows_version, call.only_version) = (true, true))),
    ("verbose", Switch(|call| (call.shows_version, call.shows_script) = (true, true))),

    // Accepted only with the value that Lathe has anyway.
    ("flavor", Value(|_, flavor| choose(&flavor, &[("gnu", ())]))),
    ("target2", Value(|_, kind| choose(&kind, &[("rel", ())]))),
    ("oformat", Value(|_, name| name.starts_with("elf").then_some(()).ok_or("only ELF is supported".into()))),
    ("icf vfp11-denorm-fix", Value(|_, how| choose(&how, &[("none", ())]))),
    ("fix-stm32l4xx-629360", Optional(|_, how| choose(how.unwrap_or("default"), &[("none", ())]))),

    // These concern dynamic linking, other processors, the linker's own resources or warnings that Lathe does not give.
    ("plugin O G gpsize hash-style rpath rpath-link version-script exclude-libs threads dynamic-list hash-size \
      export-dynamic-symbol export-dynamic-symbol-list max-cache-size spare-dynamic-tags", Value(|_, _| Ok(()))),
    ("color-diagnostics demangle", Optional(|_, _| Ok(()))),
    ("static Bstatic dn non_shared Bdynamic dy call_shared as-needed no-as-needed no-pie no-dynamic-linker nostdlib \
      X discard-locals g secure-plt bss-plt target1-abs no-undefined E export-dynamic no-export-dynamic Qy Bgroup \
      Bsymbolic Bsymbolic-functions Bno-symbolic enable-new-dtags disable-new-dtags no-undefined-version \
      undefined-version allow-shlib-undefined no-allow-shlib-undefined copy-dt-needed-entries no-demangle \
      no-copy-dt-needed-entries dynamic-list-data dynamic-list-cpp-new dynamic-list-cpp-typeinfo default-symver \
      warn-common warn-once warn-constructors warn-multiple-gp warn-section-align warn-textrel warn-shared-textrel \
      warn-alternate-em warn-execstack no-warn-execstack warn-rwx-segments no-warn-rwx-segments no-error-execstack \
      no-error-rwx-segments no-warn-search-mismatch enable-non-contiguous-regions-warnings print-map-discarded \
      no-print-map-discarded no-print-map-locals strip-discarded no-omagic traditional-format no-keep-memory \
      reduce-memory-overheads map-whole-files no-map-whole-files no-accept-unknown-input-arch use-blx long-plt \
      fix-v4bx fix-cortex-a8 no-fix-cortex-a8 fix-arm1176 no-fix-arm1176 merge-exidx-entries no-tls-optimize \
      no-toc-optimize no-multi-toc no-toc-sort no-opd-optimize no-inline-optimize no-ld-generated-unwind-info \
      no-ctf-variables no-check-uleb128 no-rosegment enable-linker-version", Switch(|_| ())),

    ("pie pic-executable shared Bshareable I dynamic-linker h soname", DYNAMIC),
    ("be8 target1-rel pic-veneer", Refuse("Lathe links little-endian Cortex-M code at fixed addresses")),
];

fn set<T>(place: &mut T, value: T) -> Result<(), String> {
    *place = value;
    Ok(())
}

fn add<T>(list: &mut Vec<T>, value: T) -> Result<(), String> {
    list.push(value);
    Ok(())
}

fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let names = || choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", ");
    let found = choices.iter().find(|choice| choice.0 == word);
    found.map(|choice| choice.1).ok_or_else(|| format!("`{word}` is not supported; the choices are {}", names()))
}

fn start(starts: &mut Vec<(String, u64)>, name: &str, address: &str) -> Result<(), String> {
    let number = u64::from_str_radix(address.trim_start_matches("0x").trim_start_matches("0X"), 16);
    add(starts, (name.into(), number.map_err(|_| format!("`{address}` is not a hexadecimal address"))?))
}

fn emulation(name: &str) -> Result<Target, String> {
    let choices = [
        ("armelf", Target::CortexM55),
        ("elf64lriscv", Target::Rv64gcv),
        ("elf32lriscv", Target::Rv32gcv),
        ("elf64lppc", Target::Power9),
        ("elf32ppc", Target::Ppc32),
        ("elf32ppclinux", Target::Ppc32),
    ];
    // A suffix only chooses GNU ld's library directories.
    choose(name.split('_').next().filter(|base| base.contains("riscv")).unwrap_or(name), &choices)
}

fn build_id(style: &str) -> Result<Option<BuildId>, String> {
    let Some(digits) = style.strip_prefix("0x") else {
        let (fast, sha1) = (Some(&BuildId::Hash(8)), Some(&BuildId::Sha1));
        let choices = [("none", None), ("fast", fast), ("md5", Some(&BuildId::Md5)), ("sha1", sha1), ("tree", sha1)];
        return choose(style, &choices).map(Option::<&BuildId>::cloned);
    };
    let bytes = (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok());
    Ok(Some(BuildId::Fixed(bytes.collect::<Option<_>>().ok_or("expected pairs of hexadecimal digits")?)))
}

fn find(name: &str) -> Option<&'static Action> {
    FLAGS.iter().find(|(spellings, _)| spellings.split(' ').any(|it| it == name)).map(|(_, action)| action)
}

impl Call {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self, String> {
        let mut call = Self::default();
        let texts = arguments.into_iter().map(|it| it.into_string().map_err(|it| format!("{it:?} is not UTF-8")));
        let mut words = texts.collect::<Result<Vec<String>, String>>()?.into_iter();
        let mut first_error = None;
        while let Some(word) = words.next() {
            let result = call.word(&word, &mut words).map_err(|reason| format!("{word}: {reason}"));
            first_error = first_error.or(result.err());
        }
        (call.options.map, call.options.import_library) = (call.map.is_some(), call.import_library.is_some());
        if !call.options.inputs.iter().any(|input| matches!(input, LinkInput::Script(_))) {
            call.options.inputs.extend(call.default_script.take().map(LinkInput::Script));
        }
        // A probe for the version comes with all the compiler's usual flags, which need not be supported.
        first_error.filter(|_| !call.only_version && !call.shows_help).map_or(Ok(call), Err)
    }

    fn word(&mut self, word: &str, later: &mut dyn Iterator<Item = String>) -> Result<(), String> {
        let Some(flag) = word.strip_prefix('-') else {
            return add(&mut self.options.inputs, LinkInput::File(word.into()));
        };
        let long = flag.strip_prefix('-').unwrap_or(flag);
        let (name, value) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
        // After one dash, `-output` is `-o utput`.
        let is_long = name.len() > 1 && !(long == flag && name.starts_with('o'));
        let (action, value) = match find(name).filter(|_| is_long) {
            Some(action) => (Some(action), value),
            None => (flag.get(..1).and_then(find), flag.get(1..).filter(|rest| !rest.is_empty())),
        };
        match (action, value) {
            (Some(Switch(action)), None) => action(self),
            (Some(Value(action)), _) => {
                action(self, value.map(String::from).or_else(|| later.next()).ok_or("a value must follow")?)?
            }
            (Some(Optional(action)), _) => action(self, value)?,
            (Some(Refuse(reason)), _) if value.is_none() || find(name).is_some() => {
                return Err(format!("not supported: {reason}"));
            }
            _ => return Err("unknown flag; `lathe ld --help` lists the flags".into()),
        }
        Ok(())
    }

    fn set_whole_archive(&mut self, whole: bool) {
        self.whole_archive = whole;
        self.options.inputs.push(LinkInput::WholeArchive(whole));
    }

    /// `-z`.
    fn keyword(&mut self, keyword: String) -> Result<(), String> {
        match keyword.split_once('=').unwrap_or((&keyword, "")) {
            ("execstack" | "noexecstack", _) => self.options.executable_stack = Some(keyword == "execstack"),
            ("muldefs", _) => self.options.allow_duplicates = true,
            ("max-page-size", size) => {
                let number = size.strip_prefix("0x").map_or_else(|| size.parse(), |it| u32::from_str_radix(it, 16));
                let number = number.ok().filter(|size| size.is_power_of_two());
                self.options.page_size = Some(number.ok_or("the page size must be a power of two")?);
            }
            (name, _) if IDLE_KEYWORDS.split(' ').any(|idle| idle == name) => {}
            _ => output::report(&format!("lathe: warning: -z {keyword} is not supported, and is ignored\n")),
        }
        Ok(())
    }
}
