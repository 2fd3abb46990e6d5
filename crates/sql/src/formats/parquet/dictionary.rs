//! Rules a row group out by a column's dictionary, where its least and greatest value cannot.

use std::sync::Arc;

use datafusion_common::ScalarValue;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, SerializedPageReader};

use crate::formats::conform;
use crate::formats::scan::Span;
use crate::types::Field;

/// The one value that a column can have in a row that passes.
pub struct Sought {
    leaf: usize,
    /// As a dictionary would hold it.
    plain: Vec<u8>,
}

impl Sought {
    pub fn new(footer: &ArrowReaderMetadata, field: &Field, span: &Span) -> Option<Self> {
        let (value, greatest) = (&span.least.as_ref()?.0, &span.greatest.as_ref()?.0);
        let (root, leaves) = (conform::find(footer.schema().fields(), &field.name)?, footer.parquet_schema());
        if value != greatest || *footer.schema().field(root).data_type() != value.data_type() {
            return None;
        }
        let plain = match value {
            ScalarValue::Int32(number) | ScalarValue::Date32(number) => (*number)?.to_le_bytes().into(),
            ScalarValue::Int64(number) => (*number)?.to_le_bytes().into(),
            ScalarValue::Utf8View(Some(text)) => {
                [&u32::try_from(text.len()).ok()?.to_le_bytes(), text.as_bytes()].concat()
            }
            _ => return None,
        };
        let leaf = (0..leaves.num_columns()).find(|leaf| leaves.get_column_root_idx(*leaf) == root)?;
        Some(Self { leaf, plain })
    }

    /// If no row of the group has the value, the bytes that were fetched to learn that.
    ///
    /// A dictionary that grew too large lacks the values of later pages. A chance match across two entries only costs the
    /// reading of the group, which also reports any damage.
    pub fn missing_from(&self, reader: &(impl ChunkReader + Clone), group: &RowGroupMetaData) -> Option<u64> {
        let (chunk, rows) = (group.column(self.leaf), group.num_rows().try_into().ok()?);
        let encodings = chunk.page_encoding_stats_mask()?;
        (encodings.is_only(Encoding::RLE_DICTIONARY) || encodings.is_only(Encoding::PLAIN_DICTIONARY))
            .then_some(())?;
        let mut pages = SerializedPageReader::new(Arc::new(reader.clone()), chunk, rows, None).ok()?;
        let Page::DictionaryPage { buf, .. } = pages.get_next_page().ok()?? else { return None };
        memchr::memmem::find(&buf, &self.plain).is_none().then_some(chunk.compressed_size().cast_unsigned())
    }
}

#[cfg(test)]
mod tests {
    use arrow::array::{ArrayRef, Int32Array, RecordBatch};
    use arrow::compute::cast;
    use bytes::Bytes;
    use parquet::arrow::ArrowWriter;
    use parquet::file::properties::WriterProperties;

    use super::*;
    use crate::operators::Literal;
    use crate::types::Type;

    /// Whether the even numbers below 10,000 are known to lack `number`.
    fn rules_out(stored: &Type, asked: &Type, dictionary_bytes: usize, number: i32) -> bool {
        let evens: ArrayRef = Arc::new(Int32Array::from_iter_values((0..10_000).step_by(2)));
        let batch = RecordBatch::try_from_iter([
            ("other", evens.clone()),
            ("n", cast(&evens, &stored.arrow()).unwrap()),
        ])
        .unwrap();
        let properties = WriterProperties::builder().set_dictionary_page_size_limit(dictionary_bytes).build();
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
        writer.write(&batch).unwrap();
        let file = Bytes::from(writer.into_inner().unwrap());
        let footer = ArrowReaderMetadata::load(&file, Default::default()).unwrap();
        let value = Some(Literal(ScalarValue::from(number).cast_to(&asked.arrow()).unwrap()));
        let span = Span { column: 0, least: value.clone(), greatest: value };
        let sought = Sought::new(&footer, &Field::new("N", asked.clone()), &span);
        sought.and_then(|sought| sought.missing_from(&file, footer.metadata().row_group(0))).is_some()
    }

    #[test]
    fn only_a_whole_dictionary_of_the_same_type_rules_a_value_out() {
        for ty in [Type::Int, Type::Long, Type::Date, Type::String] {
            assert!(rules_out(&ty, &ty, 1 << 20, 9_997), "{ty:?}");
            assert!(!rules_out(&ty, &ty, 1 << 20, 9_998), "{ty:?}");
            assert!(!rules_out(&ty, &ty, 100, 9_998), "{ty:?}");
        }
        assert!(!rules_out(&Type::Int, &Type::Long, 1 << 20, 9_998));
    }
}
