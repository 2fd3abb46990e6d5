//! Arrow arrays by how they are laid out: a date is an `i32`, whatever else it is.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayData, ArrayRef, AsArray, ListArray, NullBufferBuilder, StructArray, make_array,
};
use arrow::buffer::{NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow::datatypes::{ArrowNativeType, Field};

use crate::Result;
use crate::error::invalid;
use crate::types::{self, Type};

pub fn natives<T: ArrowNativeType>(array: &dyn Array) -> ScalarBuffer<T> {
    let data = array.to_data();
    ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len())
}

pub fn of_natives<T: ArrowNativeType>(
    values: impl Into<ScalarBuffer<T>>,
    nulls: Option<NullBuffer>,
    ty: &Type,
) -> Result<ArrayRef> {
    let values = values.into();
    let data = ArrayData::builder(ty.arrow()).len(values.len()).add_buffer(values.into_inner()).nulls(nulls);
    Ok(make_array(data.build()?))
}

pub fn of_members(
    fields: &[types::Field],
    members: Vec<ArrayRef>,
    nulls: Option<NullBuffer>,
    len: usize,
) -> Result<ArrayRef> {
    let fields = types::arrow_schema(fields).fields().clone();
    Ok(Arc::new(StructArray::try_new_with_length(fields, members, nulls, len)?))
}

/// Arrays or maps, with just the elements that their rows hold.
pub struct Lists {
    offsets: OffsetBuffer<i32>,
    nulls: Option<NullBuffer>,
    pub elements: ArrayRef,
}

impl Lists {
    pub fn new(array: &dyn Array) -> Result<Self> {
        let list = array.as_list::<i32>();
        let lengths =
            list.offsets().lengths().enumerate().map(|(row, len)| if list.is_valid(row) { len } else { 0 });
        let offsets = OffsetBuffer::<i32>::from_lengths(lengths);
        let (first, end) = (list.offsets()[0], list.offsets()[list.len()]);
        let elements = if offsets[list.len()] == end - first {
            list.values().slice(first as usize, (end - first) as usize)
        } else {
            let rows = (0..list.len()).filter(|row| list.is_valid(*row));
            take(
                list.values(),
                rows.flat_map(|row| list.offsets()[row] as usize..list.offsets()[row + 1] as usize).map(Some),
            )?
        };
        Ok(Self { offsets, nulls: list.nulls().cloned(), elements })
    }

    /// Where a row's elements are, unless it is NULL.
    pub fn get(&self, row: usize) -> Option<Range<usize>> {
        let is_valid = self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
        is_valid.then(|| self.offsets[row] as usize..self.offsets[row + 1] as usize)
    }

    /// For each element, its row and its position there.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.offsets
            .lengths()
            .enumerate()
            .flat_map(|(row, len)| (0..len).map(move |position| (row, position)))
    }

    /// The keys (0) or the values (1) of maps.
    pub fn member(&self, index: usize) -> ArrayRef {
        self.elements.as_struct().column(index).clone()
    }

    pub fn with_elements(&self, elements: ArrayRef) -> Result<ArrayRef> {
        list(self.offsets.clone(), elements, self.nulls.clone())
    }
}

fn list(offsets: OffsetBuffer<i32>, elements: ArrayRef, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    let field = Field::new_list_field(elements.data_type().clone(), true);
    Ok(Arc::new(ListArray::try_new(field.into(), offsets, elements, nulls)?))
}

/// Where each row of an array of arrays ends.
pub struct Shape {
    ends: Vec<usize>,
    nulls: NullBufferBuilder,
}

impl Shape {
    pub fn new() -> Self {
        Self { ends: vec![0], nulls: NullBufferBuilder::new(0) }
    }

    pub fn end(&self) -> usize {
        self.ends[self.ends.len() - 1]
    }

    pub fn push(&mut self, end: usize, is_valid: bool) {
        self.ends.push(end);
        self.nulls.append(is_valid);
    }

    pub fn finish(mut self, elements: ArrayRef) -> Result<ArrayRef> {
        check_len(self.end())?;
        let offsets = OffsetBuffer::new(self.ends.iter().map(|end| *end as i32).collect());
        list(offsets, elements, self.nulls.finish())
    }
}

/// Refuses to make more elements, or more bytes in one string, than Arrow and Spark can hold.
pub fn check_len(len: usize) -> Result<usize> {
    if len < i32::MAX as usize {
        Ok(len)
    } else {
        Err(invalid!(COLLECTION_SIZE_LIMIT_EXCEEDED, "a value has 2^31 elements or more"))
    }
}

pub fn take(array: &dyn Array, indices: impl IntoIterator<Item = Option<usize>>) -> Result<ArrayRef> {
    let indices = arrow::array::UInt32Array::from_iter(
        indices.into_iter().map(|index| index.map(|index| index as u32)),
    );
    if array.is_empty() {
        return Ok(arrow::array::new_null_array(array.data_type(), indices.len()));
    }
    Ok(arrow::compute::take(array, &indices, None)?)
}

/// A member of structs, which is NULL wherever the struct is.
pub fn member(structs: &dyn Array, index: usize) -> Result<ArrayRef> {
    let member = structs.as_struct().column(index);
    if structs.null_count() == 0 || member.data_type().is_null() {
        return Ok(member.clone());
    }
    Ok(arrow::compute::nullif(member, &arrow::compute::is_null(structs)?)?)
}
