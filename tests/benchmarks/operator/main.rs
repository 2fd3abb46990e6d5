//! Measures one contender of `suite.sh` on an empty cluster, and prints its figures.

mod cluster;
mod soak;

use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use firesteel_api::resource::SparkApplication;
use firesteel_contract::Credentials;
use firesteel_operator::Config;
use firesteel_operator::kinds::Object;
use firesteel_operator::pods::Attempt;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use kube::api::PostParams;
use kube::core::Request;
use kube::{Client, ResourceExt};
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use cluster::{Cluster, JAR};

/// How many submissions are timed.
const BURST: usize = 1000;
const FLEET: usize = 5000;
const PATIENCE: Duration = Duration::from_mins(15);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let cluster = Cluster(Client::try_default().await?);
    let figures = match env::args().nth(1).as_deref() {
        Some("spark-submit") => timeout(PATIENCE, spark_submit(&cluster)).await??,
        Some("bare-client") => timeout(PATIENCE, bare_client(&cluster)).await??,
        Some("operator") => timeout(PATIENCE, busy_operator(&cluster)).await??,
        Some("idle-operator") => timeout(PATIENCE, idle_operator(&cluster)).await??,
        Some("soak") => timeout(PATIENCE, soak::run(&cluster)).await??,
        _ => bail!("name a contender"),
    };
    println!("{}", figures.iter().map(|figure| format!("{figure:.2}")).collect::<Vec<_>>().join(" "));
    Ok(())
}

/// Kubeflow's operator starts one of these for each application, so it can be no faster.
async fn spark_submit(cluster: &Cluster) -> Result<Vec<f64>> {
    let (cores, master) = (thread::available_parallelism()?.get(), kube::Config::infer().await?.cluster_url);
    let submit = async |index| {
        let mut command = Command::new(format!("{}/bin/spark-submit", env::var("SPARK_HOME")?));
        command.args([
            "--master",
            &format!("k8s://{master}"),
            "--deploy-mode=cluster",
            "--class=Job",
            &format!("--name=app-{index}"),
        ]);
        for setting in ["container.image=spark", "scheduler.name=none", "submission.waitAppCompletion=false"]
        {
            command.arg(format!("--conf=spark.kubernetes.{setting}"));
        }
        ensure!(command.arg(JAR).stdout(Stdio::null()).status().await?.success(), "spark-submit failed");
        Ok(())
    };
    submit(0).await?;
    let (count, start) = (5 * cores, Instant::now());
    stream::iter(1..=count).map(Ok).try_for_each_concurrent(cores, submit).await?;
    let rate = count as f64 / start.elapsed().as_secs_f64();
    cluster.check(count + 1, 1).await?;
    Ok(vec![rate])
}

/// Creates the operator's objects with as many requests at once, and writes no status and no event.
async fn bare_client(cluster: &Cluster) -> Result<Vec<f64>> {
    let (apps, config, credentials) =
        (cluster.apply(0..BURST).await?, Config::default(), Credentials::generate()?);
    let create = async |object: &Object| {
        let request = Request::new(object.kind.path("default"))
            .create(&PostParams::default(), serde_json::to_vec(object)?)?;
        anyhow::Ok(cluster.0.request::<IgnoredAny>(request).await?)
    };
    let submit = async |app: SparkApplication| {
        let attempt = Attempt::new(
            &config.application(&app.metadata, &json!(app.spec))?,
            &config,
            &uuid::Uuid::new_v4().to_string(),
        )?;
        let uid =
            cluster.api::<Pod>().create(&PostParams::default(), &attempt.driver("ticket")?).await?.uid();
        let (around, launch) = (
            attempt.surroundings(uid.as_deref())?,
            attempt.launch_object(uid.as_deref(), credentials.clone())?,
        );
        try_join_all(around.required.iter().chain(&around.optional).chain([&launch]).map(&create))
            .await
            .map(drop)
    };
    let start = Instant::now();
    stream::iter(apps).map(Ok).try_for_each_concurrent(usize::from(config.workers), submit).await?;
    let rate = BURST as f64 / start.elapsed().as_secs_f64();
    cluster.check(BURST, 2).await?;
    Ok(vec![rate])
}

/// The time runs from the start of the process until the last attempt has the object that it gets last.
async fn busy_operator(cluster: &Cluster) -> Result<Vec<f64>> {
    cluster.apply(0..BURST).await?;
    let (mut launched, start, operator) =
        (cluster.arrivals::<ConfigMap>(), Instant::now(), start_operator()?);
    launched.by_ref().take(BURST).count().await;
    let rate = BURST as f64 / start.elapsed().as_secs_f64();

    cluster.apply(BURST..FLEET).await?;
    launched.take(FLEET - BURST).count().await;
    // After a minute, each application says once that no scheduler has answered.
    sleep(Duration::from_secs(65)).await;
    while cluster.writes_during(5).await? > 0 {}
    let mut quiet_seconds = 0;
    for _ in 0..6 {
        quiet_seconds += if cluster.writes_during(5).await? == 0 { 5 } else { 0 };
    }
    cluster.check(FLEET, 2).await?;
    Ok(vec![rate, megabytes(&operator, "VmHWM")?, quiet_seconds.into()])
}

async fn idle_operator(cluster: &Cluster) -> Result<Vec<f64>> {
    let (operator, mut drivers, mut times) = (start_operator()?, cluster.arrivals::<Pod>(), Vec::new());
    for index in 0..21 {
        sleep(Duration::from_millis(500)).await;
        let start = Instant::now();
        cluster.apply(index..index + 1).await?;
        drivers.next().await;
        times.push(start.elapsed());
    }
    times.sort();
    sleep(Duration::from_secs(2)).await;
    cluster.check(times.len(), 2).await?;
    Ok(vec![megabytes(&operator, "VmRSS")?, times[times.len() / 2].as_secs_f64() * 1000.0])
}

fn start_operator() -> Result<Child> {
    Ok(Command::new(env::current_exe()?.with_file_name("..").join("firesteel-operator"))
        .kill_on_drop(true)
        .spawn()?)
}

fn megabytes(process: &Child, field: &str) -> Result<f64> {
    let status =
        fs::read_to_string(format!("/proc/{}/status", process.id().context("the operator has ended")?))?;
    let kilobytes =
        status.lines().find(|line| line.starts_with(field)).and_then(|line| line.split_whitespace().nth(1));
    Ok(kilobytes.context("the operator has ended")?.parse::<f64>()? * 1024.0 / 1e6)
}
