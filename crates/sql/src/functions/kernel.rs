//! A call of a kernel: as it travels to executors ([`Call`]), as DataFusion sees it ([`Instance`]), and as the
//! kernel does ([`Args`]).

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use arrow::array::{Array, ArrayRef};
use arrow::datatypes::{DataType, Field};
use datafusion_common::ScalarValue;
use datafusion_expr::expr::schema_name_from_exprs;
use datafusion_expr::{
    ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
    TypeSignature, Volatility,
};
use datafusion_physical_expr::PhysicalExprRef;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Body, Kernel, Kind, REGISTRY};
use crate::operators::{Scalar, batch_of};
use crate::types::Type;
use crate::values::arrays::{Lists, take};
use crate::values::time::Zone;
use crate::{Error, Result};

/// What becomes of a value that cannot be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    /// It is an error.
    Ansi,
    /// An integer wraps around, and most others are NULL.
    Legacy,
    /// It is NULL.
    Try,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    /// Which of the name's rows.
    pub row: usize,
    /// The values that lambdas capture come last.
    pub args: Vec<Type>,
    pub returns: Type,
    pub mode: Mode,
    pub zone: Zone,
    pub lambdas: Vec<Lambda>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lambda {
    pub parameters: Vec<Type>,
    /// Which of the call's arguments it captures.
    pub captures: std::ops::Range<usize>,
    /// Its columns are the parameters, and then what it captures.
    pub body: Scalar,
}

#[derive(Debug)]
pub struct Instance {
    pub call: Call,
    kernel: Kernel,
    signature: Signature,
    /// The bodies of the lambdas, each made when it is first called.
    lambdas: Vec<OnceLock<PhysicalExprRef>>,
    partition: usize,
    /// What a volatile kernel keeps between the batches of its partition.
    state: Mutex<Option<u64>>,
}

pub struct Args<'a> {
    instance: &'a Instance,
    pub call: &'a Call,
    /// Each has a value for every row, or one for all.
    pub arrays: Vec<ArrayRef>,
    pub rows: usize,
}

impl Mode {
    /// Gives NULL in place of an error, where this mode does.
    #[inline]
    pub fn absorb<T>(self, outcome: Result<Option<T>>) -> Result<Option<T>> {
        match (outcome, self) {
            (Err(Error::Value(_)), Self::Legacy | Self::Try) => Ok(None),
            (Err(error @ Error::Invalid(_)), Self::Try)
                if error.class() != Some("INVALID_DATETIME_PATTERN") =>
            {
                Ok(None)
            }
            (outcome, _) => outcome,
        }
    }
}

impl Call {
    pub fn instantiate(self, partition: usize) -> Result<Arc<ScalarUDF>> {
        let found = REGISTRY
            .get(&*self.name)
            .and_then(|overloads| Some((overloads.kind, &overloads.rows.get(self.row)?.body)));
        let Some((kind, Body::Kernel(kernel, _))) = found else {
            return Err(Error::other(format!("{} has no kernel", self.name)));
        };
        let lambdas = vec![OnceLock::new(); self.lambdas.len()];
        let is_volatile =
            kind == Kind::Volatile || self.lambdas.iter().any(|lambda| lambda.body.is_volatile());
        let signature = Signature::one_of(
            vec![TypeSignature::VariadicAny, TypeSignature::Nullary],
            if is_volatile { Volatility::Volatile } else { Volatility::Immutable },
        );
        Ok(Arc::new(
            Instance { call: self, kernel: *kernel, signature, lambdas, partition, state: Mutex::default() }
                .into(),
        ))
    }
}

impl ScalarUDFImpl for Instance {
    fn name(&self) -> &str {
        self.call.name.trim_start_matches('_')
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> datafusion_common::Result<DataType> {
        Ok(self.call.returns.arrow())
    }

    /// DataFusion names each part of an expression each time that it asks for a type, which a long chain of columns
    /// makes cubic. No such name is used, for we give every column its own.
    fn schema_name(&self, args: &[Expr]) -> datafusion_common::Result<String> {
        fn is_deep(args: &[Expr], depth: u8) -> bool {
            let is_deep_call =
                |arg: &Expr| matches!(arg, Expr::ScalarFunction(call) if is_deep(&call.args, depth - 1));
            depth == 0 || args.iter().any(is_deep_call)
        }
        let inside = if is_deep(args, 4) { "..".into() } else { schema_name_from_exprs(args)? };
        Ok(format!("{}({inside})", self.name()))
    }

    fn short_circuits(&self) -> bool {
        self.call.name == "coalesce"
    }

    fn invoke_with_args(&self, given: ScalarFunctionArgs) -> datafusion_common::Result<ColumnarValue> {
        let is_constant = self.signature.volatility == Volatility::Immutable
            && given.args.iter().all(|arg| matches!(arg, ColumnarValue::Scalar(_)));
        if given.number_rows == 0 {
            return Ok(ColumnarValue::Array(arrow::array::new_empty_array(&self.call.returns.arrow())));
        }
        let arrays = given.args.into_iter().map(|arg| arg.into_array(1)).collect::<Result<_, _>>()?;
        let args = Args {
            instance: self,
            call: &self.call,
            arrays,
            rows: if is_constant { 1 } else { given.number_rows },
        };
        let result = (self.kernel)(&args)?;
        Ok(if is_constant { ScalarValue::try_from_array(&result, 0)?.into() } else { result.into() })
    }
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        self.call == other.call
    }
}

impl Eq for Instance {}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.call.name, &self.call.returns).hash(state);
    }
}

impl Args<'_> {
    /// An argument, with a value for every row.
    pub fn array(&self, index: usize) -> Result<ArrayRef> {
        let array = &self.arrays[index];
        if array.len() == self.rows {
            Ok(array.clone())
        } else {
            take(array, std::iter::repeat_n(Some(0), self.rows))
        }
    }

    pub fn all(&self) -> Result<Vec<ArrayRef>> {
        (0..self.arrays.len()).map(|index| self.array(index)).collect()
    }

    pub fn lists(&self, index: usize) -> Result<Lists> {
        Lists::new(&self.array(index)?)
    }

    /// The zone of the call's timestamps. One without a zone behaves as if in UTC.
    pub fn zone(&self) -> Zone {
        let has = |ty| self.call.args.iter().chain([&self.call.returns]).any(|own| *own == ty);
        if has(Type::TimestampNtz) && !has(Type::Timestamp) { Zone::utc() } else { self.call.zone.clone() }
    }

    pub fn partition(&self) -> usize {
        self.instance.partition
    }

    pub fn state(&self) -> parking_lot::MutexGuard<'_, Option<u64>> {
        self.instance.state.lock()
    }

    /// Calls a lambda. `rows` gives, for each set of its parameters, the row whose values it captures.
    pub fn apply(
        &self,
        lambda: usize,
        mut parameters: Vec<ArrayRef>,
        rows: impl Iterator<Item = usize>,
    ) -> Result<ArrayRef> {
        let (captures, opened) = (self.call.lambdas[lambda].captures.clone(), &self.instance.lambdas[lambda]);
        let (len, rows) = (parameters[0].len(), Vec::from_iter(rows.take_while(|_| !captures.is_empty())));
        for index in captures {
            parameters.push(take(&self.array(index)?, rows.iter().copied().map(Some))?);
        }
        let batch = batch_of(parameters, len)?;
        let body = match opened.get() {
            Some(body) => body,
            None => self.call.lambdas[lambda]
                .body
                .physical(batch.schema_ref(), self.partition())
                .map(|body| opened.get_or_init(|| body))?,
        };
        Ok(body.evaluate(&batch)?.into_array(len)?)
    }

    /// Has a function of DataFusion's compute the call.
    pub fn delegate(&self, function: &ScalarUDF) -> Result<ArrayRef> {
        let plain = |array: ArrayRef| match array.data_type() {
            DataType::Utf8View => arrow::compute::cast(&array, &DataType::Utf8),
            DataType::BinaryView => arrow::compute::cast(&array, &DataType::Binary),
            _ => Ok(array),
        };
        let arrays = self.all()?.into_iter().map(plain).collect::<Result<Vec<_>, _>>()?;
        let arg_fields = Vec::from_iter(
            arrays.iter().map(|array| Arc::new(Field::new("", array.data_type().clone(), true))),
        );
        let scalar_arguments = &vec![None; arrays.len()];
        let return_field =
            function.return_field_from_args(ReturnFieldArgs { arg_fields: &arg_fields, scalar_arguments })?;
        let args = arrays.into_iter().map(ColumnarValue::Array).collect();
        let given = ScalarFunctionArgs {
            args,
            arg_fields,
            number_rows: self.rows,
            return_field,
            config_options: crate::operators::OPTIONS.clone(),
        };
        Ok(arrow::compute::cast(
            &function.invoke_with_args(given)?.into_array(self.rows)?,
            &self.call.returns.arrow(),
        )?)
    }
}
