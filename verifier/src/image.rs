//! Links each build alone, so that what is checked is the bytes that would run.
//!
//! Both get the same stand-ins for what the file does not define, and the same addresses for their variables.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::{fmt::Write, ops::Range};

use hashbrown::HashMap;
use lathe_assembler::{INSTRUCTION_MARK, Program};
use lathe_isa::{Architecture, Target};
use lathe_linker::Input;
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use crate::{Error, listing::Listing};

/// The stand-ins for functions, and then the code.
pub const CODE: Range<u64> = 0x1000_0000..0x1100_0000;
/// That, and constant data.
pub const FIXED: Range<u64> = CODE.start..VARIABLES;
const CONSTANTS: u64 = CODE.end + 0x10_0000;
const VARIABLES: u64 = 0x1800_0000;
/// How large an undefined variable is taken to be.
const VARIABLE_BYTES: u32 = 1 << 14;
const ENTRY: &str = "__lathe_verify_entry";
/// What linkers define.
const PROVIDED: [&str; 5] = [".TOC.", "_GLOBAL_OFFSET_TABLE_", "__global_pointer$", "_SDA_BASE_", "_SDA2_BASE_"];
/// Writable sections that only the loader writes.
const RELOCATED: [&str; 4] = [".data.rel.ro", ".got", ".got2", ".toc"];

pub struct Image {
    /// The code and the constants, each with its address.
    pieces: Vec<(u64, Vec<u8>)>,
    /// The bytes of constant data that the other build has otherwise.
    pub varying: BTreeSet<u64>,
    /// The address of each instruction statement.
    pub statements: Vec<(u32, u64)>,
    /// The names of the stand-ins for functions.
    pub externals: HashMap<u64, String>,
    /// The start, size and name of each variable.
    pub variables: BTreeMap<u64, (u64, String)>,
    /// POWER's TOC pointer.
    pub table: u64,
    /// The least VLEN and ELEN that the file's extensions promise.
    pub least_vector: (u16, u8),
}

impl Image {
    /// The fixed bytes from an address on.
    pub fn bytes(&self, address: u64) -> &[u8] {
        let piece = self.pieces.iter().rfind(|(start, _)| *start <= address);
        piece.and_then(|(start, bytes)| bytes.get((address - start) as usize..)).unwrap_or_default()
    }

    fn read(executable: &[u8], marked: Vec<u32>, externals: &BTreeSet<String>) -> Result<Self, String> {
        let file = object::File::parse(executable).map_err(|error| error.to_string())?;
        let fixed = file.sections().filter(|section| FIXED.contains(&section.address()));
        let mut pieces: Vec<_> = fixed.map(|it| (it.address(), it.data().unwrap_or_default().to_vec())).collect();
        pieces.retain(|(_, bytes)| !bytes.is_empty());
        pieces.sort_by_key(|&(start, _)| start);
        let attributes = file.section_by_name(".riscv.attributes").and_then(|section| section.data().ok());
        let least_vector = least_vector(&String::from_utf8_lossy(attributes.unwrap_or_default()));
        let (statements, variables) = (Vec::new(), BTreeMap::new());
        let mut image = Self {
            pieces,
            varying: BTreeSet::new(),
            statements,
            externals: HashMap::new(),
            variables,
            table: 0,
            least_vector,
        };
        let mut marked = marked.into_iter();
        for symbol in file.symbols() {
            match (symbol.name().unwrap_or_default(), symbol.address()) {
                (INSTRUCTION_MARK, address) => image.statements.extend(marked.next().map(|it| (it, address))),
                (".TOC.", address) => image.table = address,
                (name, address) if CODE.contains(&address) && externals.contains(name) => {
                    image.externals.insert(address & !1, name.into());
                }
                (name, address @ VARIABLES..) if symbol.size() != 0 => {
                    image.variables.insert(address, (symbol.size(), name.into()));
                }
                _ => {}
            }
        }
        marked.next().map_or(Ok(image), |_| Err("some of its instructions are not linked".into()))
    }
}

fn least_vector(extensions: &str) -> (u16, u8) {
    let lengths = extensions.split("zvl").skip(1).filter_map(|rest| rest.split('b').next()?.parse().ok());
    let is_narrow = extensions.contains("zve32") && !extensions.contains("zve64");
    (lengths.max().unwrap_or(128), if is_narrow { 32 } else { 64 })
}

struct Files<'f>([(&'f str, &'f [u8]); 3]);

impl lathe_linker::Files for Files<'_> {
    fn read(&self, path: &str) -> Result<Option<&[u8]>, String> {
        Ok(self.0.iter().find(|file| file.0 == path).map(|file| file.1))
    }
}

struct NoFiles;

impl lathe_assembler::Files for NoFiles {
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        Err(format!("no file `{name}`"))
    }
}

fn assemble(program: &mut Program) -> Result<Vec<u8>, String> {
    program.assemble().ok_or_else(|| {
        let last = program.take_messages().pop();
        last.map_or_else(String::new, |error| format!("{}:{}: {}", error.file, error.line, error.text))
    })
}

/// The indices of the statements that are instructions.
fn instructions(program: &Program) -> Vec<u32> {
    let statements = (0..).zip(program.statements());
    statements.filter(|(_, it)| matches!(it.kind, lathe_assembler::Kind::Instruction(_))).map(|it| it.0).collect()
}

pub fn link(programs: [&mut Program; 2], listings: &[Listing; 2]) -> Result<[Image; 2], Error> {
    let target = programs[0].target();
    let [old, new] = programs.map(|program| {
        program.marked = Some(Vec::new());
        // Assembling adds statements of Arm's unwind tables, so the marks are numbered anew as the listing has them.
        let before = instructions(program);
        let object = assemble(program)?;
        let marked = program.marked.take().unwrap_or_default();
        let mut after = marked.clone();
        after.sort_unstable();
        let marked = marked.iter().filter_map(|index| before.get(after.binary_search(index).ok()?));
        Ok::<_, String>((object, marked.copied().collect::<Vec<_>>()))
    });
    let [old, new] = [old?, new.map_err(|cause| Error { cause, is_unassembled: true })?];
    let link_one = |(object, marked): &(Vec<u8>, Vec<u32>)| {
        let (source, externals) = stand_ins(target, object, [&old.0, &new.0], listings)?;
        let mut program = Program::new("stand-ins", source.as_bytes(), &lathe_assembler::Options::new(target))?;
        program.parse(&mut NoFiles);
        let (stand_ins, script) = (assemble(&mut program)?, script(object)?);
        let mut options = lathe_linker::Options::default();
        options.inputs =
            [Input::Script("script".into()), Input::File("file".into()), Input::File("stand-ins".into())].into();
        (options.no_relax, options.allow_mismatch) = (true, true);
        let files = Files([("script", script.as_bytes()), ("file", object), ("stand-ins", &stand_ins)]);
        let linked = lathe_linker::link(&options, &files);
        let error = || linked.messages.iter().find(|it| it.is_error).map_or("", |it| &it.text).to_string();
        Image::read(linked.image.as_ref().ok_or_else(error)?, marked.clone(), &externals)
    };
    let mut images = [link_one(&old)?, link_one(&new)?];
    let constants = images[0].pieces.iter().filter(|piece| piece.0 >= CONSTANTS);
    let pairs = constants.flat_map(|(start, bytes)| (*start..).zip(bytes.iter().zip(images[1].bytes(*start))));
    images[0].varying = pairs.filter(|(_, (old, new))| old != new).map(|(address, _)| address).collect();
    let moved = images[0].variables.iter().find(|(start, it)| images[1].variables.get(start) != Some(it));
    match moved {
        Some((_, (_, name))) => Err(format!("the two files do not lay out the variable `{name}` alike").into()),
        None => Ok(images),
    }
}

/// Assembly that defines all that either object lacks and `own` does not define, and the names of its functions.
fn stand_ins(
    target: Target,
    own: &[u8],
    objects: [&[u8]; 2],
    listings: &[Listing; 2],
) -> Result<(String, BTreeSet<String>), String> {
    let parse = |object| object::File::parse(object).map_err(|error| error.to_string());
    let mut missing = BTreeMap::new();
    for object in objects {
        let undefined = parse(object)?;
        let undefined = undefined.symbols().filter(|symbol| symbol.is_undefined());
        missing.extend(undefined.filter_map(|symbol| Some((symbol.name().ok()?.to_string(), symbol.kind()))));
    }
    let own = parse(own)?;
    own.symbols().filter(|it| !it.is_undefined()).for_each(|it| _ = missing.remove(it.name().unwrap_or_default()));
    // The linker takes the vector loops from what its entry point reaches, so that must be nothing.
    let (mut source, mut functions) = (format!(".text\n.global {ENTRY}\n{ENTRY}: .space 16\n"), BTreeSet::new());
    for (name, kind) in missing {
        let is_saver = target == Target::Power9
            && ["_save", "_rest"].iter().any(|start| {
                name.strip_prefix(start)
                    .is_some_and(|rest| ["gpr", "fpr", "vr"].iter().any(|file| rest.starts_with(file)))
            });
        if name.is_empty() || PROVIDED.contains(&&*name) || is_saver {
            continue;
        }
        let (section, kind, size) = match kind {
            _ if listings.iter().any(|it| it.callees.contains(name.as_bytes())) => (".text", "function", 16),
            SymbolKind::Tls => (".tbss", "tls_object", VARIABLE_BYTES),
            _ => (".bss", "object", VARIABLE_BYTES),
        };
        let mode = if target.architecture() == Architecture::Arm && kind == "function" { ".thumb_func" } else { "" };
        _ = writeln!(source, ".section {section}\n.balign 16\n.global \"{name}\"\n.type \"{name}\", %{kind}\n{mode}");
        _ = writeln!(source, "\"{name}\": .space {size}\n.size \"{name}\", {size}");
        functions.extend((kind == "function").then_some(name));
    }
    Ok((source, functions))
}

fn script(object: &[u8]) -> Result<String, String> {
    const USUAL: [&str; 6] = [".text", ".rodata", ".data", ".bss", ".tdata", ".tbss"];
    let file = object::File::parse(object).map_err(|error| error.to_string())?;
    let is_under =
        |name: &str, start: &&str| name.strip_prefix(start).is_some_and(|it| it.is_empty() || it.starts_with('.'));
    let [mut code, mut constants, mut variables] = [const { String::new() }; 3];
    for section in file.sections() {
        let name = section.name().unwrap_or_default();
        let list = match section.kind() {
            _ if USUAL.iter().chain(&RELOCATED).any(|start| is_under(name, start))
                || name.starts_with(".s") && name.contains("data") =>
            {
                continue;
            }
            SectionKind::Text => &mut code,
            SectionKind::ReadOnlyData | SectionKind::ReadOnlyString => &mut constants,
            SectionKind::Data | SectionKind::UninitializedData if !name.starts_with(".sbss") => &mut variables,
            _ => continue,
        };
        _ = write!(list, " *(\"{name}\")");
    }
    let (start, end) = (CODE.start, CODE.end);
    Ok(format!(
        "ENTRY({ENTRY}) SECTIONS {{
            /DISCARD/ : {{ *(.debug* .eh_frame .ARM.ex* .gcc_except_table* .comment) }}
            .text {start:#x} : {{ stand-ins(.text) *(.text .text.*){code} }}
            . = {end:#x};
            .got : {{ *(.got .toc .got2) }}
            . = {CONSTANTS:#x};
            .rodata : {{ *(.rodata .rodata.* .srodata* .data.rel.ro*){constants} }}
            .sdata2 : {{ *(.sdata2*) }}
            . = {VARIABLES:#x};
            .sdata : {{ *(SORT(.sdata*)) }}
            .sbss : {{ *(SORT(.sbss*) .scommon) }}
            .tdata : {{ *(.tdata*) }}
            .tbss : {{ *(.tbss*) }}
            .data : {{ *(SORT(.data*)){variables} }}
            .bss : {{ *(SORT(.bss*) COMMON) }}
        }}"
    ))
}
