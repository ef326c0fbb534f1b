//! Splitting a line at its commas, or at another separator, with `csv-core`.
//!
//! Each line is a record of its own, so a stray quote in a title cannot swallow the rows below it.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

/// The fields that a reader finds at a time. Telling a row from text needs no more than this.
const BATCH: usize = 16;

#[derive(Clone, Copy, PartialEq)]
struct Syntax {
    separator: u8,
    /// Whether a separator between double quotes is part of a field.
    quoting: bool,
}

#[derive(Default)]
pub(in crate::format) struct Splitter {
    /// A reader is slow to build, and a clone of one does not work, so each is kept and reset.
    readers: Vec<(Syntax, Reader)>,
    /// The text of the current batch of fields.
    text: Vec<u8>,
}

impl Splitter {
    /// Calls `visit` with each field of a line. A field may still have blanks or quotes around it.
    #[inline]
    pub fn split<E>(
        &mut self,
        line: &[u8],
        separator: u8,
        visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        // The reader takes a quote for one only at the very start of a field.
        let line = &line[line.iter().take_while(|&&byte| byte == b' ').count()..];
        let quoting = self.has_quoted_fields(line, separator);
        self.read(line, Syntax { separator, quoting }, visit)
    }

    /// Whether a line's quotes mean what they do in CSV. They do not if one is unbalanced, or if
    /// they enclose the whole row, which is how a spreadsheet saves text pasted into one column.
    fn has_quoted_fields(&mut self, line: &[u8], separator: u8) -> bool {
        let quotes = memchr::memchr_iter(b'"', line).count();
        if quotes == 0 || quotes % 2 == 1 {
            return false;
        }
        let mut filled = 0;
        let _ = self.read(line, Syntax { separator, quoting: true }, |field| {
            filled += usize::from(!field.trim_ascii().is_empty());
            if filled < 2 { Ok(()) } else { Err(()) }
        });
        filled == 2
    }

    #[inline]
    fn read<E>(
        &mut self,
        mut line: &[u8],
        syntax: Syntax,
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let reader = fresh_reader(&mut self.readers, syntax);
        let text = &mut self.text;
        let mut ends = [0; BATCH];
        // The reader counts `ends` from the start of the record, of which `visited` bytes have left
        // `text`. The `pending` bytes that remain are the start of the next field.
        let mut visited = 0;
        let mut pending = 0;
        loop {
            if pending == text.len() {
                text.resize(2 * pending + 256, 0);
            }
            let (result, consumed, written, count) =
                reader.read_record(line, &mut text[pending..], &mut ends);
            line = &line[consumed..];
            let mut start = 0;
            for end in &ends[..count] {
                let end = end - visited;
                visit(&text[start..end])?;
                start = end;
            }
            if matches!(result, ReadRecordResult::Record | ReadRecordResult::End) {
                return Ok(());
            }
            visited += start;
            pending = pending + written - start;
            if pending > 0 {
                text.copy_within(start..start + pending, 0);
            }
        }
    }
}

/// The reader for `syntax`, at the start of a record.
fn fresh_reader(readers: &mut Vec<(Syntax, Reader)>, syntax: Syntax) -> &mut Reader {
    let index = readers.iter().position(|(known, _)| *known == syntax).unwrap_or(readers.len());
    if index == readers.len() {
        let reader =
            ReaderBuilder::new().delimiter(syntax.separator).quoting(syntax.quoting).build();
        readers.push((syntax, reader));
    }
    let (_, reader) = &mut readers[index];
    reader.reset();
    reader
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Loader;

    #[test]
    fn fields_survive_the_ends_of_batches_and_of_the_buffer() {
        let mut splitter = Splitter::default();
        for count in [2, BATCH - 1, BATCH, BATCH + 1, 5 * BATCH] {
            for length in [0, 1, 15, 16, 255, 256, 257, 3000] {
                let expected: Vec<_> =
                    ('a'..='z').cycle().take(count).map(|c| c.to_string().repeat(length)).collect();
                let mut fields = Vec::new();
                let result = splitter.split(expected.join(",").as_bytes(), b',', |field| {
                    str::from_utf8(field).map(|field| fields.push(field.to_owned()))
                });
                result.unwrap();
                assert_eq!(fields, expected);
            }
        }
    }

    #[test]
    fn quotes_protect_separators_unless_they_are_unbalanced_or_enclose_the_row() {
        for text in [
            "\"name\",\"a,x\",\"b\",\"c\"\nr1,1,1,1\nr2,1,0,0\n",
            "name,a,b,c\n\"Smith, J\",1,1,1\n\"Jones, K\",1,0,0\n",
            "\"name,a,b,c\nr1,1,1,1\nr2,1,0,0\n",
            "\"name,a,b,c\"\n\"r1,1,1,1\"\n\"r2,1,0,0\"\n",
            "\"1,1,1\",,\n\"1,0,0\",,\n",
            "\"\"\"1\"\",\"\"1\"\",\"\"1\"\"\"\n\"1,0,0\n",
        ] {
            let universe = Loader::new().read(text.as_bytes()).expect(text);
            assert_eq!(universe.size().unwrap().to_string(), "3x2", "{text}");
            assert_eq!(universe.population(), 4, "{text}");
        }
    }
}
