//! The calls that read a file.

use super::chunks::Chunks;
use super::format::CsvFormat;
use super::options::Reader;
use crate::table::Table;
use crate::{Error, Float, Result};
use std::fs::File;
use std::io::Read;
use std::path::Path;

impl Reader {
    /// Reads a file, in one pass.
    ///
    /// # Errors
    /// It cannot be read or decoded, its rows differ in length, two columns share a name, or it has
    /// more than [`MAX_COLUMNS`](crate::MAX_COLUMNS). A bad cell is an error only once its column
    /// is used.
    pub fn read<F: Float>(&self, path: impl AsRef<Path>) -> Result<Table<F>> {
        let file = File::open(&path).map_err(Error::from);
        file.and_then(|file| self.parse(file))
            .map_err(|error| error.in_file(path.as_ref()))
    }

    /// As [`read`](Self::read), from any source.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn parse<F: Float>(&self, source: impl Read) -> Result<Table<F>> {
        self.chunks(source, usize::MAX)?.next_table()
    }

    /// Reads a source of any size as tables of at most this many rows, all with one layout.
    ///
    /// ```
    /// use mlp_data::{Encoder, Reader};
    /// # let text = String::from("x,y\n") + &"1,a\n2,b\n3,a\n".repeat(1000);
    /// # let open = || std::io::Result::Ok(text.as_bytes());
    ///
    /// let reader = Reader::new().target("y");
    /// let sample = reader.chunks::<f32, _>(open()?, 500)?.sample(100, 0)?;
    /// let encoder = Encoder::builder().drop("y").fit(&sample)?;
    /// for chunk in reader.chunks::<f32, _>(open()?, 500)? {
    ///     assert_eq!(encoder.encode(&chunk?)?.dim(), (500, 1));
    /// }
    /// # Ok::<(), mlp_data::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`read`](Self::read), for the start of the file; or `rows` is 0.
    pub fn chunks<F: Float, R: Read>(&self, source: R, rows: usize) -> Result<Chunks<F, R>> {
        Chunks::new(self, source, rows)
    }
}

impl<F: Float> Table<F> {
    /// Reads a file of which nothing is known. A [`Reader`] can be told more.
    ///
    /// # Errors
    /// As [`Reader::read`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Reader::new().read(path)
    }

    /// The same, where something about the format is known.
    ///
    /// # Errors
    /// As [`Reader::read`].
    pub fn read_as(path: impl AsRef<Path>, format: CsvFormat) -> Result<Self> {
        Reader::new().format(format).read(path)
    }

    /// As [`read`](Self::read), from any source.
    ///
    /// # Errors
    /// As [`Reader::read`].
    pub fn parse(source: impl Read) -> Result<Self> {
        Reader::new().parse(source)
    }

    /// As [`read_as`](Self::read_as), from any source.
    ///
    /// # Errors
    /// As [`Reader::read`].
    pub fn parse_as(source: impl Read, format: CsvFormat) -> Result<Self> {
        Reader::new().format(format).parse(source)
    }
}
