//! Rust, SQL and R jobs meet seeded faults, several at once. `CHAOS_RUNS` asks for more than one run of each fault.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, panic, thread};

use fastrand::Rng;
use serde_json::{Value, json};

use super::app::{App, r_script, scenario_spec, small, state};
use super::checkpoints::FOLDER;
use super::faults::{self, Fault, SCRATCH, on_node};
use super::{CLUSTER, DEFAULT, merged, text};
use crate::{eventually, eventually_eq};

const AT_ONCE: usize = 4;

/// A job saves its result and prints it, for a number of rounds.
#[derive(Clone, Copy, Debug)]
enum Job {
    Rust,
    Sql,
    R,
}

impl Job {
    fn rounds(self) -> usize {
        match self {
            Self::Rust => 12,
            Self::Sql => 30,
            Self::R => 7,
        }
    }

    fn spec(self) -> Value {
        let (rounds, output) = (self.rounds(), format!("{FOLDER}/out"));
        match self {
            Self::Rust => scenario_spec(&["rounds", &rounds.to_string(), &output]),
            Self::Sql => {
                let table = format!(
                    "CREATE TABLE sums (key BIGINT, total BIGINT) USING parquet LOCATION '{output}';"
                );
                let round =
                    "INSERT OVERWRITE sums SELECT id % 7, sum(id) FROM range(0, 6000, 1, 4) GROUP BY 1;
                    SELECT concat('answer ', sum(key * total)) AS line FROM sums;";
                small(
                    json!({"type": "SQL", "source": table + &round.repeat(rounds), "arguments": ["--format=csv"]}),
                )
            }
            Self::R => r_script(&format!(
                "numbers <- sql('SELECT id % 7 AS key, id AS n FROM range(0, 6000, 1, 4)')
                weigh <- function(key, rows) {{ Sys.sleep(0.1); data.frame(key[[1]] * sum(rows$n)) }}
                for (round in 1:{rounds}) {{
                  write.parquet(gapply(numbers, 'key', weigh, 'total double'), '{output}', mode = 'overwrite')
                  cat(sprintf('answer %.0f\\n', sum(collect(read.parquet('{output}'))$total)))
                }}"
            )),
        }
    }
}

/// An application with a volume of its own.
fn start(name: &str, job: Job) -> App {
    let (size, folder) = (json!({"storage": "1Gi"}), format!("/var/lib/volumes/{name}"));
    on_node("rm -rf $1; install -d -m 1777 $1", &[&folder]).output();
    let volume = json!({"storageClassName": name, "capacity": size, "accessModes": ["ReadWriteMany"], "hostPath": {"path": folder}});
    DEFAULT.apply(
        &json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": volume}),
    );
    let role = json!({"volumeMounts": [{"name": SCRATCH, "mountPath": "/scratch"}], "terminationGracePeriodSeconds": 3});
    App::create(
        name,
        merged(
            job.spec(),
            json!({
                "restartPolicy": {"type": "OnFailure", "onFailureRetries": 5, "onFailureRetryInterval": 1},
                "checkpoint": {"volumeClaimTemplate": {"spec": {"storageClassName": name, "accessModes": ["ReadWriteMany"], "resources": {"requests": size}}}},
                "sparkConf": {"spark.network.timeout": "5s", "spark.executor.heartbeatInterval": "1s", "spark.memory.storageFraction": "0"},
                "volumes": [{"name": SCRATCH, "emptyDir": {"medium": "Memory", "sizeLimit": "16Mi"}}],
                "driver": role,
                "executor": merged(role.clone(), json!({"instances": 2})),
            }),
        ),
    )
}

/// How many answers the present driver has printed. Each must be right.
fn answers(app: &App) -> usize {
    let expected = format!("answer {}", (0..6000).map(|n| n * (n % 7)).sum::<i64>());
    let log = DEFAULT.try_kubectl(&["logs", &format!("{}-driver", app.name)], "").stdout;
    log.lines().filter(|line| line.starts_with("answer ")).inspect(|line| assert_eq!(*line, expected)).count()
}

/// Tells whether the fault met the job while it ran.
fn run(name: &str, job: Job, fault: Fault, random: &mut Rng) -> bool {
    let app = start(name, job);
    eventually(|| {
        let status = app.get()["status"].take();
        assert_ne!(state(&status), "FAILED", "{status:#}");
        (answers(&app) > 0).then_some(()).ok_or(format!("no answer: {status:#}"))
    });
    thread::sleep(Duration::from_millis(random.u64(..500)));
    let has_struck = answers(&app) < job.rounds() && fault.cause(&app, random).is_some();

    let attempts = app.reaches("COMPLETED")["executionAttempts"].as_u64().unwrap();
    assert_eq!(answers(&app), job.rounds());
    let starts =
        DEFAULT.list(&format!("events --field-selector involvedObject.name={name}-driver,reason=Started"));
    let drivers = BTreeSet::from_iter(starts.iter().map(|event| text(&event["involvedObject"]["uid"])));
    assert!(drivers.len() as u64 <= attempts, "{attempts} attempts had the drivers {drivers:?}");
    let kinds =
        || Vec::from_iter(app.objects().iter().map(|object| object.split('/').next().unwrap().to_owned()));
    eventually_eq(kinds, ["pod", "persistentvolumeclaim"]);
    let strays = "cd /var/lib/volumes/$1; find . -mindepth 1 -name '.*' -o -type f ! -path './out/part-*' ! -path ./out/_SUCCESS";
    assert_eq!(on_node(strays, &[name]).output(), "");
    app.delete();
    DEFAULT.kubectl(&format!("delete persistentvolume {name} --wait=false"));
    println!("{name}: {job:?}, {fault:?}, struck: {has_struck}, attempts: {attempts}");
    has_struck
}

#[test]
#[ignore = "needs the test cluster"]
fn no_fault_gives_a_wrong_answer_a_second_driver_a_hang_or_a_leak() {
    let _exclusive = CLUSTER.write().unwrap_or_else(PoisonError::into_inner);
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let (runs, seed) = (number("CHAOS_RUNS", faults::ALL.len()), number("SEED", 1));
    let (next, failures) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        while let Some(index) = Some(next.fetch_add(1, Relaxed)).filter(|index| *index < runs) {
            let (fault, mut random) =
                (faults::ALL[index % faults::ALL.len()], Rng::with_seed((seed << 20 | index) as u64));
            let job = if fault == Fault::KillSidecar {
                Job::R
            } else {
                random.choice([Job::Rust, Job::Sql, Job::R]).unwrap()
            };
            let until_struck = move || {
                (0..5).any(|turn| run(&format!("chaos-{seed}-{index}-{turn}"), job, fault, &mut random))
            };
            if !panic::catch_unwind(until_struck).unwrap_or(false) {
                failures.lock().unwrap().push((index, job, fault));
            }
        }
    };
    thread::scope(|scope| (0..AT_ONCE).for_each(|_| drop(scope.spawn(work))));
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{failures:?}");
}
