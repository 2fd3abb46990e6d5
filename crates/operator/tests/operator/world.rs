//! A model of the API server and a kubelet, holding one application, and of an operator process that
//! performs the planner's steps against it through caches that lag.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::Duration;

use firesteel_api::Role;
use firesteel_api::resource::{SparkApplicationStatus, State};
use firesteel_contract::Progress;
use firesteel_operator::Config;
use firesteel_operator::plan::{
    Diagnosis, Findings, Intent, Memory, Phase, Pod, Polled, Provisioned, Refusal, Stall, Step, View, plan,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::merged;

static CONFIG: LazyLock<Config> = LazyLock::new(Config::default);

#[derive(Clone)]
pub struct App {
    pub metadata: ObjectMeta,
    pub spec: Value,
    pub status: SparkApplicationStatus,
}

pub struct World {
    /// Every version of the application. Its index is its resource version.
    pub versions: Vec<App>,
    /// Every version of the set of pods, with those that are gone.
    pod_versions: Vec<Vec<Pod>>,
    /// The attempts whose launch object exists.
    pub launchable: BTreeSet<String>,
    /// The submission id of each driver that ever ran.
    pub ran: Vec<String>,
    pub now: Timestamp,
    pub is_deleted: bool,
    pub quota_is_full: bool,
    /// What a driver answers.
    pub progress: Option<Progress>,
    pub demand: Option<firesteel_contract::Demand>,
    pub writes: usize,
    next_id: u32,
}

impl World {
    pub fn new(patch: Value) -> Self {
        let now = Timestamp::from_second(1_800_000_000).unwrap();
        let metadata = ObjectMeta {
            name: Some("app".into()),
            uid: Some("app-uid".into()),
            generation: Some(1),
            resource_version: Some("0".into()),
            creation_timestamp: Some(Time(now)),
            ..ObjectMeta::default()
        };
        let spec = merged(json!({"type": "Rust", "mainClass": "SparkPi"}), patch);
        Self {
            versions: vec![App { metadata, spec, status: SparkApplicationStatus::default() }],
            pod_versions: vec![Vec::new()],
            launchable: BTreeSet::new(),
            ran: Vec::new(),
            now,
            is_deleted: false,
            quota_is_full: false,
            progress: None,
            demand: None,
            writes: 0,
            next_id: 0,
        }
    }

    pub fn app(&self) -> &App {
        self.versions.last().unwrap()
    }

    pub fn state(&self) -> State {
        self.app().status.application_state.state
    }

    pub fn pods(&self) -> impl Iterator<Item = &Pod> {
        self.pod_versions.last().unwrap().iter().filter(|pod| !pod.is_gone)
    }

    pub fn change_app(&mut self, change: impl FnOnce(&mut App)) {
        let mut app = self.app().clone();
        change(&mut app);
        app.metadata.resource_version = Some(self.versions.len().to_string());
        self.versions.push(app);
    }

    pub fn edit(&mut self, patch: Value) {
        self.change_app(|app| {
            app.spec = merged(app.spec.take(), patch);
            app.metadata.generation = app.metadata.generation.map(|generation| generation + 1);
        });
    }

    /// Changes the existing pods that `is_chosen` picks.
    pub fn change_pods(&mut self, is_chosen: impl Fn(&Pod) -> bool, change: impl Fn(&mut Pod)) {
        let mut pods = self.pod_versions.last().unwrap().clone();
        pods.iter_mut().filter(|pod| !pod.is_gone && is_chosen(pod)).for_each(change);
        self.pod_versions.push(pods);
    }

    /// Starts the pods that can, and removes those that are being deleted.
    pub fn run_kubelet(&mut self) {
        let launchable = self.launchable.clone();
        let can_start = |pod: &Pod| {
            matches!(pod.phase, Phase::Pending(_)) && !pod.is_deleting && launchable.contains(&pod.submission)
        };
        let starting: Vec<_> = self
            .pods()
            .filter(|pod| pod.role == Role::Driver && can_start(pod))
            .map(|pod| pod.submission.clone())
            .collect();
        self.ran.extend(starting);
        self.change_pods(can_start, |pod| pod.phase = Phase::Running);
        self.change_pods(
            |pod| pod.is_stopping && !pod.has_ended(),
            |pod| pod.phase = Phase::Failed("stopped".into()),
        );
        self.change_pods(|pod| pod.is_deleting, |pod| pod.is_gone = true);
    }

    /// Lets the operator ask the driver.
    pub fn open_status(&mut self) {
        self.change_pods(
            |pod| pod.role == Role::Driver,
            |pod| pod.status_address = Some(([10, 0, 0, 1], 4040).into()),
        );
    }

    pub fn end_driver(&mut self, phase: &Phase) {
        self.change_pods(
            |pod| pod.role == Role::Driver && pod.phase == Phase::Running,
            |pod| pod.phase = phase.clone(),
        );
    }

    fn create_pod(
        &mut self,
        name: String,
        submission: Option<String>,
        executor_id: Option<u32>,
        ticket: Option<String>,
    ) -> Result<Pod, Refusal> {
        let refuse =
            |reason: &str| Err(Refusal::ForNow(Stall { reason: reason.into(), message: reason.into() }));
        if self.quota_is_full {
            return refuse("QuotaExceeded");
        }
        if self.pods().any(|pod| pod.name == name) {
            return refuse("NameInUse");
        }
        self.next_id += 1;
        let pod = Pod {
            name,
            uid: self.next_id.to_string(),
            owners: vec!["app-uid".into()],
            submission: submission.unwrap_or_else(|| format!("s{}", self.next_id)),
            app_id: None,
            role: if executor_id.is_some() { Role::Executor } else { Role::Driver },
            executor_id,
            ticket,
            images: None,
            created: self.now,
            phase: Phase::Pending(None),
            status_address: None,
            report: None,
            is_scheduled: true,
            memory_limit: None,
            is_stopping: false,
            is_deleting: false,
            due_gone: None,
            is_gone: false,
            starved_sidecar: None,
            r_sidecar_runs: false,
        };
        let mut pods = self.pod_versions.pop().unwrap();
        // Thousands of executors would otherwise each copy all the others.
        if pods.len() < 50 {
            self.pod_versions.push(pods.clone());
        }
        pods.push(pod.clone());
        self.pod_versions.push(pods);
        Ok(pod)
    }
}

/// One process of the operator. Its caches only move forward, each at its own pace.
#[derive(Default)]
pub struct Operator {
    app_version: usize,
    pod_version: usize,
    memory: Memory,
    pass: Option<View<'static>>,
}

impl Operator {
    /// A process that has just listed everything.
    pub fn start(world: &World) -> Self {
        let mut operator = Self::default();
        operator.catch_up(world, usize::MAX, usize::MAX);
        operator
    }

    pub fn catch_up(&mut self, world: &World, apps: usize, pods: usize) {
        self.app_version = self.app_version.saturating_add(apps).min(world.versions.len() - 1);
        self.pod_version = self.pod_version.saturating_add(pods).min(world.pod_versions.len() - 1);
    }

    /// Ends the pass without the result of its last step.
    pub fn lose_reply(&mut self) {
        self.pass = None;
    }

    /// Plans and performs one step of the pass that is under way, or of a new one.
    pub fn step(&mut self, world: &mut World) -> Step {
        let mut view = self.pass.take().unwrap_or_else(|| {
            let App { metadata, spec, status } = world.versions[self.app_version].clone();
            let (intent, pods) =
                (Intent::new(&CONFIG, &metadata, &spec), world.pod_versions[self.pod_version].clone());
            View {
                config: &CONFIG,
                metadata,
                intent,
                status,
                pods,
                now: world.now,
                memory: Memory::default(),
                found: Findings::default(),
            }
        });
        (view.now, view.memory) = (world.now, self.memory.clone());
        let step = plan(&view);
        match self.perform(step.clone(), &mut view, world) {
            Ok(false) => return step,
            Ok(true) => {}
            Err(refusal) => view.found.refusal = Some(refusal),
        }
        self.pass = Some(view);
        step
    }

    /// Tells whether the pass goes on.
    fn perform(&mut self, step: Step, view: &mut View, world: &mut World) -> Result<bool, Refusal> {
        let is_latest = view.metadata.resource_version == world.app().metadata.resource_version;
        let submission = view.status.submission_id.clone();
        let among = |pods: &[Pod], pod: &Pod| pods.iter().any(|other| other.uid == pod.uid);
        world.writes +=
            usize::from(!matches!(step, Step::Wait(_) | Step::Refresh | Step::Diagnose(_) | Step::Poll(_)));
        match step {
            Step::Wait(_) => return Ok(false),
            Step::WriteStatus(_) | Step::StoreDefaults(_) | Step::DeleteApplication if !is_latest => {
                return Ok(false);
            }
            Step::WriteStatus(status) => {
                world.change_app(|app| app.status = (*status).clone());
                view.metadata = world.app().metadata.clone();
                view.set_status(*status);
            }
            Step::StoreDefaults(patch) => {
                world.edit(patch);
                return Ok(false);
            }
            Step::DeleteApplication => {
                world.is_deleted = true;
                return Ok(false);
            }
            Step::Refresh => {
                let App { metadata, spec, status } = world.app().clone();
                let driver = world.pods().find(|pod| pod.role == Role::Driver).cloned();
                view.refresh(metadata, &spec, status, driver);
            }
            Step::CreateDriver(ticket) => {
                view.pods.push(world.create_pod("app-driver".into(), None, None, Some(ticket))?)
            }
            Step::CreateExecutors(ids) => {
                for id in ids {
                    let name = format!("app-{}-exec-{id}", submission.as_ref().unwrap());
                    view.pods.push(world.create_pod(name, submission.clone(), Some(id), None)?);
                }
            }
            Step::Provision(driver) => {
                world.launchable.insert(driver.submission.clone());
                self.memory.provisioned =
                    Some(Provisioned { submission: driver.submission, ui_address: None });
            }
            Step::CleanUp => {
                world.launchable.remove(&submission.unwrap());
                view.found.cleaned_up = true;
            }
            Step::Delete(pods) => {
                world.change_pods(|pod| among(&pods, pod), |pod| pod.is_deleting = true);
                view.update_pods(&pods, |pod| pod.is_deleting = true);
            }
            Step::Stop(pods) => {
                world.change_pods(|pod| among(&pods, pod), |pod| pod.is_stopping = true);
                view.update_pods(&pods, |pod| pod.is_stopping = true);
            }
            Step::Diagnose(pod) => {
                self.memory.diagnosis = Some(Diagnosis { pod_uid: pod.uid, time: world.now, stall: None })
            }
            Step::Poll(driver) => {
                let turn = world.now + Duration::from_secs(3);
                self.memory.polled = Some(Polled {
                    progress_turn: turn,
                    pod_uid: driver.uid,
                    progress: world.progress,
                    demand: world.demand.clone(),
                    turn,
                });
            }
            Step::Resize(_) => panic!("native executors are not resized"),
        }
        Ok(true)
    }

    /// Runs passes with fresh caches until one changes nothing, and returns its timer.
    pub fn settle(&mut self, world: &mut World) -> Option<Duration> {
        self.pass = None;
        let mut writes = world.writes;
        for _ in 0..1000 {
            self.catch_up(world, usize::MAX, usize::MAX);
            match self.step(world) {
                Step::Wait(timer) if writes == world.writes || world.quota_is_full => return timer,
                _ if world.is_deleted => return None,
                _ if self.pass.is_none() => writes = world.writes,
                _ => {}
            }
        }
        panic!("the operator never rests in {:?}", world.state());
    }

    /// Lets the operator and the kubelet take turns, with no time passing.
    pub fn settle_with_kubelet(&mut self, world: &mut World) -> Option<Duration> {
        for _ in 0..4 {
            self.settle(world);
            world.run_kubelet();
        }
        self.settle(world)
    }
}
