//! From bytes to text.

use std::io::{self, Read};

/// Decodes UTF-8, or the UTF-16 that PowerShell's `>` writes. Every line then ends in `\n`.
pub fn read(stream: impl Read, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if stream.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::other(format!(
            "it is larger than {} MiB; split it",
            max_bytes >> 20
        )));
    }
    bytes.shrink_to_fit();
    let mut text =
        decode(bytes).ok_or_else(|| io::Error::other("it is not text; save it as UTF-8"))?;
    for ending in ["\r\n", "\r"] {
        if text.contains(ending) {
            text = text.replace(ending, "\n");
        }
    }
    Ok(text)
}

fn decode(mut bytes: Vec<u8>) -> Option<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (pairs, []) => {
            char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
        }
        _ => None,
    };
    match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => return utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => return utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}
