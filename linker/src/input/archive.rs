//! Archives: their indices, and taking members from them.

use super::{Loader, join_path, object};
use crate::{
    message::{Message, Result, error, text},
    model::{Definition, Object, SymbolId},
};
use ::object::{
    Object as _, ObjectSymbol, SymbolKind, archive,
    read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset},
};
use alloc::vec::Vec;
use core::ops::Range;
use lathe_isa::Target;

pub struct Archive<'a> {
    path: &'a str,
    data: &'a [u8],
    file: ArchiveFile<'a>,
    /// Each global definition that may yet be wanted, with the offset of its member's header.
    index: Vec<(&'a [u8], u64)>,
}

pub fn is_archive(data: &[u8]) -> bool {
    data.starts_with(&archive::MAGIC) || data.starts_with(&archive::THIN_MAGIC)
}

fn first_object(data: &[u8]) -> Option<&[u8]> {
    let members = ArchiveFile::parse(data).ok()?.members();
    members.map_while(|member| member.ok()?.data(data).ok()).find(|member| member.starts_with(b"\x7fELF"))
}

pub fn target(data: &[u8]) -> Option<Target> {
    object::identify(first_object(data)?).ok()
}

pub fn is_foreign(data: &[u8], target: Target) -> bool {
    // A placeholder library defines nothing, and may be built for any target.
    let first_symbol = ArchiveFile::parse(data).ok().and_then(|file| file.symbols().ok()??.next());
    first_symbol.is_some() && first_object(data).is_some_and(|member| object::identify(member) != Ok(target))
}

fn damaged(path: &str) -> impl Fn(::object::Error) -> Message {
    move |cause| error!("damaged archive: {cause}").in_file(path)
}

impl<'a> Archive<'a> {
    /// The archive as a file that a script's rule may name.
    pub fn as_object(&self) -> Object<'a> {
        Object { path: self.path, ..Object::default() }
    }

    /// The offset of each member's header.
    fn offsets(&self) -> Result<Vec<u64>> {
        let offset = |member: ArchiveMember| Some((&raw const *member.header()?).addr() - self.data.as_ptr().addr());
        let members = self.file.members().filter_map(|member| member.map(offset).transpose());
        members.map(|offset| offset.map(|offset| offset as u64).map_err(damaged(self.path))).collect()
    }
}

impl<'a> Loader<'a> {
    pub(super) fn open_archive(&mut self, path: &'a str, data: &'a [u8]) -> Result<usize> {
        let file = ArchiveFile::parse(data).map_err(damaged(path))?;
        let mut archive = Archive { path, data, file, index: Vec::new() };
        if let Some(symbols) = file.symbols().map_err(damaged(path))? {
            for symbol in symbols {
                archive.index.push(symbol.map(|it| (it.name(), it.offset().0)).map_err(damaged(path))?);
            }
        } else {
            for offset in archive.offsets()? {
                let Ok(member) = ::object::File::parse(self.member(&archive, offset)?.1) else { continue };
                let defined = member.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
                archive.index.extend(defined.filter_map(|symbol| Some((symbol.name_bytes().ok()?, offset))));
            }
        }
        self.archives.push(archive);
        Ok(self.archives.len() - 1)
    }

    /// A member and its contents.
    fn member(&self, archive: &Archive<'a>, offset: u64) -> Result<(Object<'a>, &'a [u8])> {
        let member = archive.file.member(ArchiveOffset(offset)).map_err(damaged(archive.path))?;
        let (stored_at, data) = if member.is_thin() {
            let directory = archive.path.rsplit_once('/').map_or("", |(directory, _)| directory);
            let (path, data) = self.finder.open(&join_path(directory, &text(member.name())))?;
            ((path, 0), data)
        } else {
            ((archive.path, member.file_range().0 as usize), member.data(archive.data).map_err(damaged(archive.path))?)
        };
        Ok((Object { member: Some(member.name()), stored_at: Some(stored_at), ..archive.as_object() }, data))
    }

    /// Takes the members that were taken at this point before link-time code was compiled.
    pub(super) fn retake(&mut self, index: usize) -> Result<()> {
        self.lto.members_taken_from(index).into_iter().try_for_each(|offset| self.take(index, offset, None))
    }

    fn take(&mut self, index: usize, offset: u64, wanted_for: Option<SymbolId>) -> Result<()> {
        let archive = &self.archives[index];
        let (member, data) = self.member(archive, offset)?;
        // A Rust library also holds metadata.
        if !self.taken.insert((archive.path, offset)) || wanted_for.is_none() && !object::is_object(data) {
            return Ok(());
        }
        let wanted_for = wanted_for.map(|symbol| (symbol, self.link.symbols[symbol].object));
        self.lto.note_member(index, offset);
        self.add_object(Object { wanted_for, ..member }, data, false)
    }

    pub(super) fn take_all(&mut self, index: usize) -> Result<()> {
        self.archives[index].offsets()?.into_iter().try_for_each(|offset| self.take(index, offset, None))
    }

    /// Takes members from a run of archives until none defines a symbol that is needed.
    pub(super) fn search_archives(&mut self, run: Range<usize>) -> Result<()> {
        loop {
            let objects = self.link.objects.next_id();
            for index in run.clone() {
                while self.sweep(index)? {}
            }
            if objects == self.link.objects.next_id() || run.len() == 1 {
                return Ok(());
            }
        }
    }

    /// Whether a member that is not yet taken has `int x = 1;` for a common `int x;`.
    fn initializes_common(&self, index: usize, offset: u64, id: SymbolId) -> Result<bool> {
        let (archive, common) = (&self.archives[index], &self.link.symbols[id]);
        if common.definition != Definition::Common || self.taken.contains(&(archive.path, offset)) {
            return Ok(false);
        }
        let Ok(member) = ::object::File::parse(self.member(archive, offset)?.1) else { return Ok(false) };
        let found = member.symbols().find(|symbol| symbol.is_global() && symbol.name_bytes() == Ok(common.name));
        Ok(found.is_some_and(|symbol| !symbol.is_common() && !symbol.is_weak() && symbol.kind() != SymbolKind::Text))
    }

    /// Goes through one index once, and says whether it took anything.
    fn sweep(&mut self, index: usize) -> Result<bool> {
        let objects = self.link.objects.next_id();
        let mut remaining = Vec::with_capacity(self.archives[index].index.len());
        for (name, offset) in core::mem::take(&mut self.archives[index].index) {
            match self.link.find(name) {
                Some(_) if self.lto.awaits(name) => {}
                Some(id) if self.link.symbols[id].is_needed() || self.initializes_common(index, offset, id)? => {
                    self.take(index, offset, Some(id))?
                }
                Some(id) if self.link.symbols[id].is_defined() => {}
                _ => remaining.push((name, offset)),
            }
        }
        self.archives[index].index = remaining;
        Ok(objects != self.link.objects.next_id())
    }
}
