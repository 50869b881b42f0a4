//! Build attributes, in the section format that Arm, RISC-V and GNU share.

use alloc::vec::Vec;

use gimli::leb128::write::Leb128;

/// An attribute's value. Only `Tag_compatibility` has both parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attribute {
    pub number: Option<u64>,
    pub text: Option<Vec<u8>>,
}

/// One vendor's attributes of the whole file, in order of tag.
#[derive(Clone, Debug, Default)]
pub struct Attributes(Vec<(u32, Attribute)>);

impl Attributes {
    pub fn set(&mut self, tag: u32, value: Attribute) {
        self.0.retain(|(known, _)| *known != tag);
        self.0.insert(self.0.partition_point(|(known, _)| *known < tag), (tag, value));
    }

    pub fn iter(&self) -> impl Iterator<Item = &(u32, Attribute)> {
        self.0.iter()
    }

    fn find(&self, tag: u32) -> Option<&(u32, Attribute)> {
        self.iter().find(|(known, _)| *known == tag)
    }

    pub fn number(&self, tag: u32) -> Option<u64> {
        self.find(tag)?.1.number
    }

    pub fn set_number(&mut self, tag: u32, number: u64) {
        self.set(tag, Attribute { number: Some(number), text: None });
    }

    pub fn set_text(&mut self, tag: u32, text: &[u8]) {
        self.set(tag, Attribute { number: None, text: Some(text.into()) });
    }

    /// The section's contents, with the tags of `leading` first, or nothing if every attribute has its default.
    pub fn encode(&self, vendor: &str, leading: &[u32], big_endian: bool) -> Option<Vec<u8>> {
        const FILE_SCOPE: u8 = 1;
        let first = leading.iter().filter_map(|&tag| self.find(tag));
        let mut body = Vec::new();
        for &(tag, ref value) in first.chain(self.iter().filter(|(tag, _)| !leading.contains(tag))) {
            if value.number.unwrap_or(0) == 0 && value.text.as_ref().is_none_or(Vec::is_empty) {
                continue;
            }
            body.extend(Leb128::unsigned(tag.into()).bytes());
            if let Some(number) = value.number {
                body.extend(Leb128::unsigned(number).bytes());
            }
            if let Some(text) = &value.text {
                body.extend(text.iter().chain(&[0]));
            }
        }
        let length =
            |bytes: usize| if big_endian { (bytes as u32).to_be_bytes() } else { (bytes as u32).to_le_bytes() };
        let (outer, inner) = (length(body.len() + vendor.len() + 10), length(body.len() + 5));
        (!body.is_empty()).then(|| [b"A", &outer[..], vendor.as_bytes(), &[0, FILE_SCOPE], &inner, &body].concat())
    }
}
