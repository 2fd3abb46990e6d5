//! Any serde type is a record, on every way that records travel.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::net::IpAddr;

use firesteel_engine::{Data, StorageLevel};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::spark_with;

/// Sends the records as a collection, a captured value, a broadcast, a shuffle, a block, a file and a result.
fn assert_travels<T: Data + PartialEq + Debug>(records: Vec<T>) {
    let spark = spark_with([]);
    let rdd = spark.parallelize(records.clone(), 2).unwrap();
    let folder = spark.temporary_dir().join("objects");
    rdd.save_as_object_file(&folder).unwrap();
    let (one, shared) = (spark.range(0..1, 1), spark.broadcast(records.clone()).unwrap());
    for travelled in [
        one.flat_map_with(records.clone(), |records, _| records.clone()),
        one.flat_map_with(shared, |records, _| records.to_vec()),
        rdd.repartition_by(2, |_| 1),
        rdd.repartition_by(300, |_| 1),
        rdd.persist(StorageLevel::DiskOnly),
        spark.object_file(&folder).unwrap(),
    ] {
        assert_eq!(travelled.collect().unwrap(), records);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Width { width: u8 },
    Height { height: u8 },
    Host(IpAddr),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Start,
    Stop { code: i32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flattened {
    id: u64,
    #[serde(flatten)]
    rest: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sparse {
    #[serde(default, skip_serializing_if = "is_seven")]
    note: Option<u8>,
    number: u8,
}

fn is_seven(note: &Option<u8>) -> bool {
    *note == Some(7)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Lopsided {
    #[serde(default, skip_serializing)]
    unwritten: u8,
    number: u8,
}

#[test]
fn types_that_need_names_or_tags_come_back_as_they_were() {
    let host = Untagged::Host([10, 0, 0, 1].into());
    assert_travels(vec![None, None, Some(Untagged::Height { height: 2 }), Some(host)]);
    assert_travels(vec![Tagged::Start, Tagged::Stop { code: -1 }]);
    assert_travels(vec![Flattened { id: u64::MAX, rest: [("x".into(), f64::INFINITY)].into() }]);
    assert_travels(vec![(i128::MIN, json!({"a": [1, null, "é"], "b": {"c": 0.5}}))]);
    assert_travels(vec![Lopsided { unwritten: 0, number: 3 }; 3]);
}

#[test]
fn a_field_that_only_some_records_leave_out_is_not_misread() {
    let sparse = spark_with([])
        .range(0..3000, 1)
        .map(|n| Sparse { note: Some(1 + 6 * u8::from(n == 1500)), number: 9 });
    let found = sparse.repartition_by(1, |_| 0).collect().unwrap();
    assert!(
        found
            .iter()
            .enumerate()
            .all(|(n, found)| *found == Sparse { note: (n != 1500).then_some(1), number: 9 })
    );
}

#[test]
fn some_of_nothing_is_kept_or_refused_and_never_becomes_none() {
    assert_travels(vec![(Some(None::<u8>), Some(())), (None, None)]);
    let error = spark_with([]).parallelize([(Some(None::<u8>), json!(1))], 1).unwrap_err().to_string();
    assert!(error.ends_with("cannot hold Some(None) or Some(())"), "{error}");
}
