//! A sum that never wraps around. Integers and decimals add up in 128 bits, and a total that overflows stays so.

use std::sync::{Arc, LazyLock};

use arrow::array::{Array, ArrayRef, BooleanArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{ArrowNativeType, DataType, FieldRef};
use datafusion_common::{Result, ScalarValue};
use datafusion_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion_expr::utils::AggregateOrderSensitivity;
use datafusion_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};

use crate::types::{MAX_PRECISION, Type};
use crate::values::arrays::{natives, of_natives};

/// No decimal has this value.
const OVERFLOWED: i128 = i128::MIN;

pub fn function() -> Arc<AggregateUDF> {
    static SUM: LazyLock<Arc<AggregateUDF>> =
        LazyLock::new(|| Arc::new(Sum(Signature::any(1, Volatility::Immutable)).into()));
    SUM.clone()
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Sum(Signature);

fn total_type(of: &DataType) -> Type {
    match of {
        DataType::Float64 => Type::Double,
        DataType::Decimal128(_, scale) => Type::Decimal(MAX_PRECISION, scale.cast_unsigned()),
        _ => Type::Decimal(MAX_PRECISION, 0),
    }
}

impl AggregateUDFImpl for Sum {
    fn name(&self) -> &str {
        "sum"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, args: &[DataType]) -> Result<DataType> {
        Ok(total_type(&args[0]).arrow())
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }

    fn state_fields(&self, args: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        Ok(vec![args.return_field.clone()])
    }

    fn accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let ty = total_type(args.return_type());
        Ok(if ty == Type::Double {
            Box::new(Totals::<f64>::new(ty))
        } else {
            Box::new(Totals::<i128>::new(ty))
        })
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn create_groups_accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        let ty = total_type(args.return_type());
        Ok(if ty == Type::Double {
            Box::new(Totals::<f64>::new(ty))
        } else {
            Box::new(Totals::<i128>::new(ty))
        })
    }
}

trait Total: ArrowNativeType {
    fn add(self, other: Self) -> Self;

    fn of_long(value: i64) -> Self;

    fn add_longs(self, values: &[i64]) -> Self {
        values.iter().fold(self, |total, value| total.add(Self::of_long(*value)))
    }
}

impl Total for f64 {
    fn add(self, other: Self) -> Self {
        self + other
    }

    fn of_long(value: i64) -> Self {
        value as f64
    }
}

impl Total for i128 {
    #[inline]
    fn add(self, other: Self) -> Self {
        self.checked_add(other).filter(|_| self != OVERFLOWED && other != OVERFLOWED).unwrap_or(OVERFLOWED)
    }

    fn of_long(value: i64) -> Self {
        value.into()
    }

    /// A batch has under 2^31 rows, so the sums of the halves cannot overflow, and the loop needs no checks.
    fn add_longs(self, values: &[i64]) -> Self {
        let (high, low) = values
            .iter()
            .fold((0, 0), |(high, low), value| (high + (value >> 32), low + (value & 0xffff_ffff)));
        self.add((i128::from(high) << 32) + i128::from(low))
    }
}

#[derive(Debug)]
struct Totals<T> {
    ty: Type,
    sums: Vec<T>,
    /// Whether each group has had a value.
    seen: Vec<bool>,
}

impl<T: Total> Totals<T> {
    fn new(ty: Type) -> Self {
        Self { ty, sums: Vec::new(), seen: Vec::new() }
    }

    fn add(
        &mut self,
        values: &ArrayRef,
        filter: Option<&BooleanArray>,
        groups: usize,
        group: impl Fn(usize) -> usize,
    ) {
        self.sums.resize(groups, T::default());
        self.seen.resize(groups, false);
        let (sums, seen) = (&mut self.sums[..], &mut self.seen[..]);
        each(values, counted(values, filter), |row, value: T| {
            let group = group(row);
            (sums[group], seen[group]) = (sums[group].add(value), true);
        });
    }

    fn array(&self, sums: Vec<T>, seen: &[bool]) -> Result<ArrayRef> {
        Ok(of_natives(sums, Some(seen.into()), &self.ty)?)
    }
}

/// The rows that have a value and pass the filter.
fn counted(values: &ArrayRef, filter: Option<&BooleanArray>) -> Option<NullBuffer> {
    let passed =
        filter.and_then(|filter| NullBuffer::union(Some(&filter.values().clone().into()), filter.nulls()));
    NullBuffer::union(values.nulls(), passed.as_ref()).filter(|counted| counted.null_count() > 0)
}

#[inline]
fn each<T: Total>(values: &ArrayRef, counted: Option<NullBuffer>, mut add: impl FnMut(usize, T)) {
    fn visit<V: ArrowNativeType>(values: &[V], counted: Option<NullBuffer>, mut add: impl FnMut(usize, V)) {
        match counted {
            Some(counted) => counted.valid_indices().for_each(|row| add(row, values[row])),
            None => values.iter().enumerate().for_each(|(row, value)| add(row, *value)),
        }
    }
    match values.data_type() {
        DataType::Int64 => visit(&natives(values), counted, |row, value| add(row, T::of_long(value))),
        _ => visit(&natives(values), counted, add),
    }
}

impl<T: Total> GroupsAccumulator for Totals<T> {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        count: usize,
    ) -> Result<()> {
        self.add(&values[0], filter, count, |row| groups[row]);
        Ok(())
    }

    fn merge_batch(&mut self, values: &[ArrayRef], groups: &[usize], count: usize) -> Result<()> {
        GroupsAccumulator::update_batch(self, values, groups, None, count)
    }

    fn evaluate(&mut self, emit: EmitTo) -> Result<ArrayRef> {
        let (sums, seen) = (emit.take_needed(&mut self.sums), emit.take_needed(&mut self.seen));
        self.array(sums, &seen)
    }

    fn state(&mut self, emit: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![GroupsAccumulator::evaluate(self, emit)?])
    }

    fn convert_to_state(&self, values: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        let mut each_alone = Self::new(self.ty.clone());
        each_alone.add(&values[0], filter, values[0].len(), |row| row);
        GroupsAccumulator::state(&mut each_alone, EmitTo::All)
    }

    fn size(&self) -> usize {
        self.sums.capacity() * size_of::<T>() + self.seen.capacity()
    }
}

impl<T: Total> Accumulator for Totals<T> {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        let (values, mut total) = (&values[0], self.sums.pop().unwrap_or_default());
        match counted(values, None) {
            None if *values.data_type() == DataType::Int64 => total = total.add_longs(&natives(values)),
            counted => each(values, counted, |_, value| total = total.add(value)),
        }
        let is_seen = self.seen.pop() == Some(true) || values.null_count() < values.len();
        self.sums.push(total);
        self.seen.push(is_seen);
        Ok(())
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        Accumulator::update_batch(self, states)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let (sum, seen) = (self.sums.first().copied().unwrap_or_default(), self.seen.first() == Some(&true));
        ScalarValue::try_from_array(&self.array(vec![sum], &[seen])?, 0)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![Accumulator::evaluate(self)?])
    }

    fn size(&self) -> usize {
        size_of_val(self)
    }
}
