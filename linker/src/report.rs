//! The link map and other listings, in the shapes that tools expect of GNU ld.

use crate::{
    explain::demangle,
    layout::Layout,
    message::text,
    model::{Binding, Definition, LINKER, Link, SectionId, SymbolId},
    script::{Script, Statement},
};
use alloc::{format, string::String, vec::Vec};

/// A name in a column, or on a line of its own if it is too long.
fn column(name: &str, width: usize) -> String {
    if name.len() < width { format!("{name:width$}") } else { format!("{name}\n{:width$}", "") }
}

pub fn removed(link: &Link, sections: &[SectionId]) -> String {
    let sized = sections.iter().map(|&id| &link.sections[id]).filter(|section| section.size != 0);
    sized
        .map(|it| format!("removing unused section '{}' in file '{}'\n", text(it.name), link.objects[it.object].name()))
        .collect()
}

/// Each global symbol with the object that defines it, and then those that mention it.
pub fn cross_references(link: &Link) -> String {
    const FILE_COLUMN: usize = 50;
    let mut mentions = Vec::new();
    for (id, object) in link.objects.iter() {
        let kept = object.globals.iter().filter(|&&symbol| !link.is_discarded(symbol));
        mentions.extend(
            kept.map(|&symbol| &link.symbols[symbol])
                .map(|it| (demangle(it.name), it.object != id || it.definition == Definition::Undefined, id)),
        );
    }
    mentions.sort_unstable();
    mentions.dedup();
    let mut table = format!("\nCross Reference Table\n\n{:FILE_COLUMN$}File\n", "Symbol");
    for mentions in mentions.chunk_by(|a, b| a.0 == b.0) {
        let mut name = format!("{} ", mentions[0].0);
        for &(.., object) in mentions {
            table += &format!("{:FILE_COLUMN$}{}\n", core::mem::take(&mut name), link.objects[object].name());
        }
    }
    table
}

pub fn memory_usage(layout: &Layout) -> String {
    let size = |bytes: u64| match [(30, "GB"), (20, "MB"), (10, "KB")]
        .iter()
        .find(|(bits, _)| bytes != 0 && bytes.trailing_zeros() >= *bits)
    {
        Some((bits, unit)) => format!("{:10} {unit}", bytes >> bits),
        None => format!(" {bytes:10} B"),
    };
    let mut table = String::from("Memory region         Used Size  Region Size  %age Used\n");
    for region in &layout.regions {
        let used = region.next.saturating_sub(region.origin);
        let share = used as f64 * 100.0 / region.length.max(1) as f64;
        table += &format!("{:>16}: {}{}    {share:6.2}%\n", text(region.name), size(used), size(region.length));
    }
    table
}

pub fn map(link: &Link, script: &Script, layout: &Layout) -> String {
    let mut map = Map { link, script, text: String::new(), symbols: Vec::new(), width: 2 + 2 * link.format.word_size };
    let globals = link.symbols.iter().filter(|(_, symbol)| symbol.binding != Binding::Local);
    map.symbols.extend(
        globals.filter_map(|(id, it)| Some((it.section()?, link.address(id) & !link.backend.mode_bit(it), id))),
    );
    map.symbols.sort_unstable();
    map.text += "Archive member included to satisfy reference by file (symbol)\n\n";
    for object in link.objects.values() {
        if let Some((symbol, user)) = object.wanted_for {
            let user = if user == LINKER { String::new() } else { link.objects[user].name() + " " };
            map.text += &format!("{}{user}({})\n", column(&object.name(), 30), text(link.symbols[symbol].name));
        }
    }
    map.text += "\nMemory Configuration\n\nName             Origin             Length\n";
    for region in &layout.regions {
        let origin = format!("{:#01$x}", region.origin, map.width);
        map.text += &format!("{:16} {origin:18} {:#02$x}\n", text(region.name), region.length, map.width);
    }
    map.text += "\nLinker script and memory map\n\n";
    script.statements.iter().for_each(|statement| map.statement(statement));
    map.text
}

struct Map<'l, 'a> {
    link: &'l Link<'a>,
    script: &'l Script<'a>,
    text: String,
    symbols: Vec<(SectionId, u64, SymbolId)>,
    /// The width of an address.
    width: usize,
}

impl Map<'_, '_> {
    fn extent(&mut self, name: &str, address: u64, size: u64, remark: &str) {
        let line = format!("{}{address:#02$x} {:>#10x} {remark}", column(name, 16), size, self.width);
        self.text += line.trim_end();
        self.text.push('\n');
    }

    fn symbol(&mut self, address: u64, id: SymbolId) {
        self.text += &format!("{:16}{address:#03$x}{:16}{}\n", "", "", text(self.link.symbols[id].name), self.width);
    }

    fn statement(&mut self, statement: &Statement) {
        let (link, width) = (self.link, self.width);
        match statement {
            Statement::Assign(assignment) if !assignment.is_dormant => {
                link.find(assignment.name).into_iter().for_each(|id| self.symbol(link.address(id), id));
            }
            Statement::Output(id) => {
                let output = &link.outputs[*id];
                if output.is_present {
                    let load = (output.load_address != output.address)
                        .then(|| format!("load address {:#0width$x}", output.load_address));
                    self.text.push('\n');
                    self.extent(&text(output.name), output.address, output.size, &load.unwrap_or_default());
                }
                self.script.outputs[*id].body.iter().for_each(|statement| self.statement(statement));
            }
            Statement::Inputs(rule) => {
                for &id in link.members[*rule].iter().filter(|&&id| link.sections[id].size != 0) {
                    let section = &link.sections[id];
                    let (name, file) = (format!(" {}", text(section.name)), link.objects[section.object].name());
                    self.extent(&name, section.address, section.size, &file);
                    for index in
                        self.symbols.partition_point(|it| it.0 < id)..self.symbols.partition_point(|it| it.0 <= id)
                    {
                        self.symbol(self.symbols[index].1, self.symbols[index].2);
                    }
                }
            }
            _ => {}
        }
    }
}
