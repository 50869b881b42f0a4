//! Firmware in the formats that other programmers take.

use anyhow::{Context, Result};

use crate::Image;

const BYTES_PER_RECORD: usize = 16;

/// Pieces of the image with their addresses. None crosses a 64 KiB boundary.
fn records(image: &Image) -> Result<Vec<(u32, &[u8])>> {
    let mut records = Vec::new();
    for segment in &image.segments {
        let (mut address, mut rest) = (segment.address, &segment.bytes[..]);
        while !rest.is_empty() {
            let length = rest.len().min(BYTES_PER_RECORD - address as usize % BYTES_PER_RECORD);
            records.push((narrow(address)?, &rest[..length]));
            (address, rest) = (address + length as u64, &rest[length..]);
        }
    }
    Ok(records)
}

fn narrow(address: u64) -> Result<u32> {
    address.try_into().ok().with_context(|| format!("the format has no room for the address {address:#x}"))
}

/// The image as Intel HEX.
pub fn intel_hex(image: &Image) -> Result<String> {
    let (mut lines, mut page) = (Vec::new(), 0);
    for (address, bytes) in records(image)? {
        if page != address >> 16 {
            page = address >> 16;
            lines.push(ihex::Record::ExtendedLinearAddress(page as u16));
        }
        lines.push(ihex::Record::Data { offset: address as u16, value: bytes.into() });
    }
    lines.extend([ihex::Record::StartLinearAddress(narrow(image.entry())?), ihex::Record::EndOfFile]);
    Ok(ihex::create_object_file_representation(&lines)?)
}

/// The image as Motorola S-records.
pub fn s_records(image: &Image) -> Result<String> {
    let data = |(address, bytes): (u32, &[u8])| srec::Data { address: srec::Address32(address), data: bytes.into() };
    let mut lines = vec![srec::Record::S0(String::new())];
    lines.extend(records(image)?.into_iter().map(data).map(srec::Record::S3));
    lines.push(srec::Record::S7(srec::Address32(narrow(image.entry())?)));
    Ok(srec::writer::generate_srec_file(&lines))
}
