//! Reads users' files as people really save them.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

/// One mebibyte, the unit of our limits.
pub const MIB: u64 = 1 << 20;

/// How a text was stored, so that an edit can store it the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16 {
        big_endian: bool,
        bom: bool,
    },
    /// The file is not valid Unicode. It is read as Latin-1, which keeps every byte through an
    /// edit.
    Latin1,
}

/// A decoded file, without its byte order mark and with its line ends as they were.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub content: String,
    pub encoding: Encoding,
}

/// Opens a regular file for reading. A FIFO or a device is refused, never waited for.
pub fn open_regular(path: &Path) -> io::Result<(File, std::fs::Metadata)> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NONBLOCK | libc::O_NOCTTY,
    );
    let file = options.read(true).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    Ok((file, metadata))
}

/// The bytes of a regular file of at most `limit` bytes.
pub fn bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = open_regular(path)?;
    if metadata.len() > limit {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The error for a file of more than `limit` bytes.
pub fn too_large(limit: u64) -> io::Error {
    let message = format!("it is larger than the limit of {} MiB", limit / MIB);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// The text of a regular file of at most `limit` bytes.
pub fn text(path: &Path, limit: u64) -> io::Result<Text> {
    bytes(path, limit).map(decode)
}

/// Turns bytes into text, and notes how they were stored. It never fails.
pub fn decode(bytes: Vec<u8>) -> Text {
    if let Some(text) = decode_utf16(&bytes) {
        return text;
    }
    match String::from_utf8(bytes) {
        Ok(content) => match content.strip_prefix('\u{feff}') {
            Some(rest) => Text { content: rest.to_owned(), encoding: Encoding::Utf8Bom },
            None => Text { content, encoding: Encoding::Utf8 },
        },
        Err(error) => {
            let content = error.as_bytes().iter().copied().map(char::from).collect();
            Text { content, encoding: Encoding::Latin1 }
        }
    }
}

/// The UTF-16 form that a text's first bytes announce, by a mark or by an ASCII first letter.
pub fn sniff_utf16(bytes: &[u8]) -> Option<Encoding> {
    let (big_endian, bom) = match bytes {
        [0xff, 0xfe, ..] => (false, true),
        [0xfe, 0xff, ..] => (true, true),
        [1..=127, 0, ..] => (false, false),
        [0, 1..=127, ..] => (true, false),
        _ => return None,
    };
    Some(Encoding::Utf16 { big_endian, bom })
}

fn decode_utf16(bytes: &[u8]) -> Option<Text> {
    let encoding @ Encoding::Utf16 { big_endian, bom } = sniff_utf16(bytes)? else { return None };
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let units = pairs.iter().skip(usize::from(bom)).copied().map(unit);
    let content = char::decode_utf16(units).collect::<Result<_, _>>().ok()?;
    Some(Text { content, encoding })
}

impl Encoding {
    /// The inverse of [`decode`]. A character that Latin-1 lacks turns the file into UTF-8.
    pub fn encode(self, content: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => content.into(),
            Self::Utf8Bom => format!("\u{feff}{content}").into(),
            Self::Utf16 { big_endian, bom } => {
                let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                bom.then_some(0xfeff)
                    .into_iter()
                    .chain(content.encode_utf16())
                    .flat_map(bytes)
                    .collect()
            }
            Self::Latin1 => {
                let bytes: Result<_, _> = content.chars().map(u8::try_from).collect();
                bytes.unwrap_or_else(|_| content.into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_like_a_clean_file_and_is_written_back_unchanged() {
        let utf16 = |big_endian, bom| Encoding::Utf16 { big_endian, bom };
        let encodings = [
            Encoding::Utf8,
            Encoding::Utf8Bom,
            Encoding::Latin1,
            utf16(false, true),
            utf16(true, true),
            utf16(false, false),
            utf16(true, false),
        ];
        for encoding in encodings {
            let content = "# día\r\n".to_owned();
            assert_eq!(decode(encoding.encode(&content)), Text { content, encoding });
        }
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MIB + 1).unwrap();
        assert_eq!(text(file.path(), MIB).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
