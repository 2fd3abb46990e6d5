//! Types and schemas, and how Spark prints them.

use std::fmt::Write;

use firesteel_sql::{Field, Type, quote_name};

use crate::Result;
use crate::backend::{Call, Class, Reply};

/// Any type.
#[derive(Clone)]
pub struct Schema {
    pub ty: Type,
    /// For the members of a struct, whether each may be NULL. Those that it leaves out may.
    nullability: Vec<bool>,
}

pub static STRUCT_TYPE: Class = Class {
    name: "org.apache.spark.sql.types.StructType",
    methods: &[
        ("fromDDL", |call| Ok(of_fields(Field::list(&call.argument::<String>(0)?)?, Vec::new()))),
        ("fields", |call| {
            Ok(Reply::List(
                call.this::<Schema>()?.members().map(|member| STRUCT_FIELD.object(member)).collect(),
            ))
        }),
        ("simpleString", |call| Ok(call.this::<Schema>()?.ty.to_string().into())),
        ("toString", |call| Ok(scala_name(&call.this::<Schema>()?.ty).into())),
        ("toDDL", |call| {
            let column =
                |(field, _): (Field, bool)| format!("{} {}", quote_name(&field.name), field.ty.sql());
            Ok(Vec::from_iter(call.this::<Schema>()?.members().map(column)).join(",").into())
        }),
        ("treeString", |call| {
            let mut text = "root\n".to_owned();
            for (field, is_nullable) in call.this::<Schema>()?.members() {
                branch(&mut text, 0, &field.name, &field.ty, &format!(" (nullable = {is_nullable})"));
            }
            Ok(text.into())
        }),
    ],
};

pub static DATA_TYPES: Class =
    Class { name: "org.apache.spark.sql.types.DataTypes", methods: &[("createArrayType", array_type)] };

static STRUCT_FIELD: Class = Class {
    name: "org.apache.spark.sql.types.StructField",
    methods: &[
        ("name", |call| Ok(call.this::<(Field, bool)>()?.0.name.clone().into())),
        ("dataType", |call| Ok(of_type(call.this::<(Field, bool)>()?.0.ty.clone()))),
        ("nullable", |call| Ok(call.this::<(Field, bool)>()?.1.into())),
    ],
};

impl Schema {
    pub fn fields(&self) -> Vec<Field> {
        if let Type::Struct(fields) = &self.ty { fields.clone() } else { Vec::new() }
    }

    fn members(&self) -> impl Iterator<Item = (Field, bool)> {
        self.fields().into_iter().zip(self.nullability.iter().copied().chain(std::iter::repeat(true)))
    }
}

fn of_type(ty: Type) -> Reply {
    STRUCT_TYPE.object(Schema { ty, nullability: Vec::new() })
}

pub fn of_fields(fields: Vec<Field>, nullability: Vec<bool>) -> Reply {
    STRUCT_TYPE.object(Schema { ty: Type::Struct(fields), nullability })
}

pub fn field(call: &Call) -> Result<Reply> {
    let field = Field::new(call.argument::<String>(0)?, call.argument::<String>(1)?.parse()?);
    Ok(STRUCT_FIELD.object((field, call.argument::<bool>(2)?)))
}

pub fn struct_type(call: &Call) -> Result<Reply> {
    let (fields, nullability) = call.each_object::<(Field, bool)>(0)?.into_iter().unzip();
    Ok(of_fields(fields, nullability))
}

/// The element's type is an object or its text, or in SparkR 3.5 a column that gives the text.
pub fn array_type(call: &Call) -> Result<Reply> {
    let element = match call.object::<Schema>(0) {
        Ok(schema) => schema.ty.clone(),
        Err(_) => call
            .session
            .sql()
            .sql("SELECT 1")?
            .select([call.column(0)?])?
            .collect_as::<[String; 1]>()?
            .concat()
            .concat()
            .parse()?,
    };
    Ok(of_type(Type::Array(element.into())))
}

/// As `printSchema` calls it.
fn type_name(ty: &Type) -> String {
    let name = match ty {
        Type::Byte => "byte",
        Type::Short => "short",
        Type::Int => "integer",
        Type::Long => "long",
        Type::Array(_) => "array",
        Type::Map(..) => "map",
        Type::Struct(_) => "struct",
        _ => return ty.to_string(),
    };
    name.into()
}

fn scala_name(ty: &Type) -> String {
    match ty {
        Type::Null => "NullType".into(),
        Type::TimestampNtz => "TimestampNTZType".into(),
        Type::CalendarInterval => "CalendarIntervalType".into(),
        Type::YearMonth(first, last) => format!("YearMonthIntervalType({},{})", *first as u8, *last as u8),
        Type::DayTime(first, last) => {
            format!("DayTimeIntervalType({},{})", *first as u8 - 2, *last as u8 - 2)
        }
        Type::Decimal(precision, scale) => format!("DecimalType({precision},{scale})"),
        Type::Array(element) => format!("ArrayType({},true)", scala_name(element)),
        Type::Map(key, value) => format!("MapType({},{},true)", scala_name(key), scala_name(value)),
        Type::Struct(fields) => {
            let member =
                |field: &Field| format!("StructField({},{},true)", field.name, scala_name(&field.ty));
            format!("StructType({})", Vec::from_iter(fields.iter().map(member)).join(","))
        }
        _ => {
            let name = type_name(ty);
            format!("{}{}Type", name[..1].to_uppercase(), &name[1..])
        }
    }
}

fn branch(text: &mut String, depth: usize, name: &str, ty: &Type, note: &str) {
    let _ = writeln!(text, " |{}-- {name}: {}{note}", "    |".repeat(depth), type_name(ty));
    match ty {
        Type::Array(element) => branch(text, depth + 1, "element", element, " (containsNull = true)"),
        Type::Map(key, value) => {
            branch(text, depth + 1, "key", key, "");
            branch(text, depth + 1, "value", value, " (valueContainsNull = true)");
        }
        Type::Struct(fields) => fields
            .iter()
            .for_each(|field| branch(text, depth + 1, &field.name, &field.ty, " (nullable = true)")),
        _ => {}
    }
}
