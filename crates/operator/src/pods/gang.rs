//! Gang scheduling: the driver starts only when there is room for its first executors too.

use std::collections::BTreeMap;

use firesteel_api::resource::BatchSchedulerOptions;
use firesteel_api::{Invalid, Role};
use firesteel_contract::ByteSize;
use serde_json::{Value, json};

use super::draft::{Draft, cpu};
use super::{Attempt, Surroundings, object};
use crate::kinds;

const VOLCANO_GROUP: &str = "scheduling.k8s.io/group-name";

#[derive(Clone, Copy)]
enum Scheduler {
    Volcano,
    YuniKorn,
    Coscheduling,
}

fn scheduler<'a>(attempt: &'a Attempt) -> Option<(Scheduler, &'a str)> {
    let name = attempt.app.spec.batch_scheduler.as_ref().or(attempt.config.batch_scheduler.as_ref())?;
    match name.as_str() {
        "" => None,
        "volcano" => Some((Scheduler::Volcano, name)),
        "yunikorn" => Some((Scheduler::YuniKorn, name)),
        _ => Some((Scheduler::Coscheduling, name)),
    }
}

fn options(attempt: &Attempt) -> BatchSchedulerOptions {
    attempt.app.spec.batch_scheduler_options.clone().unwrap_or_default()
}

/// A group that the manifest names is its author's to make.
fn users_volcano_group<'a>(attempt: &'a Attempt) -> Option<&'a str> {
    attempt.app.role_setting(Role::Driver, &format!("annotation.{VOLCANO_GROUP}"))
}

fn group_name(attempt: &Attempt, scheduler: Scheduler) -> String {
    match scheduler {
        Scheduler::Volcano => users_volcano_group(attempt)
            .map_or_else(|| format!("spark-{}-pg", attempt.app.name), str::to_owned),
        _ => attempt.shared_name("pg"),
    }
}

pub fn apply(attempt: &Attempt, draft: &mut Draft) -> Result<(), Invalid> {
    let Some((scheduler, name)) = scheduler(attempt) else { return Ok(()) };
    let options = options(attempt);
    draft.spec.scheduler_name = Some(name.to_owned());
    match scheduler {
        Scheduler::Volcano => draft.annotate(VOLCANO_GROUP, group_name(attempt, scheduler)),
        Scheduler::Coscheduling => {
            draft.label("scheduling.x-k8s.io/pod-group", group_name(attempt, scheduler))
        }
        Scheduler::YuniKorn => {
            options.queue.iter().for_each(|queue| draft.label("queue", queue));
            draft.annotate("yunikorn.apache.org/task-group-name", format!("spark-{}", draft.role));
            if draft.role == Role::Driver {
                draft.annotate("yunikorn.apache.org/task-groups", task_groups(attempt)?);
            }
        }
    }
    // Only Volcano has a priority for the group. The others go by the pods'.
    if !matches!(scheduler, Scheduler::Volcano) && draft.spec.priority_class_name.is_none() {
        draft.spec.priority_class_name = options.priority_class_name;
    }
    Ok(())
}

pub fn add_group(attempt: &Attempt, objects: &mut Surroundings) -> Result<(), Invalid> {
    let Some((scheduler, _)) = scheduler(attempt) else { return Ok(()) };
    let options = options(attempt);
    let resources = match options.resources {
        Some(resources) => json!(resources),
        None => json!(requests(attempt, &members(attempt))?),
    };
    // Apache Spark's executors exist only once the driver runs, so the gang cannot be counted in pods.
    let (kind, spec) = match scheduler {
        Scheduler::Volcano if users_volcano_group(attempt).is_none() => (
            kinds::VOLCANO_GROUP,
            json!({"minMember": 1, "minResources": resources, "queue": options.queue, "priorityClassName": options.priority_class_name}),
        ),
        Scheduler::Coscheduling => {
            (kinds::COSCHEDULING_GROUP, json!({"minMember": 1, "minResources": resources}))
        }
        _ => return Ok(()),
    };
    objects.before_driver.push(object(
        kind,
        attempt.plain_metadata(group_name(attempt, scheduler)),
        json!({"spec": spec}),
    ));
    Ok(())
}

fn members(attempt: &Attempt) -> Vec<(Role, u32)> {
    [(Role::Driver, 1), (Role::Executor, attempt.app.instances)]
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .collect()
}

fn task_groups(attempt: &Attempt) -> Result<Value, Invalid> {
    let group = |(role, count): (Role, u32)| {
        let fields = attempt.app.fields(role);
        let mut group = json!({"name": format!("spark-{role}"), "minMember": count, "minResource": requests(attempt, &[(role, 1)])?});
        let placement = json!({
            "nodeSelector": Some(attempt.node_selector(role)).filter(|selector| !selector.is_empty()),
            "tolerations": Some(&fields.tolerations).filter(|tolerations| !tolerations.is_empty()),
            "labels": Some(&fields.labels).filter(|labels| !labels.is_empty()),
            "affinity": fields.affinity,
        });
        json_patch::merge(&mut group, &placement);
        Ok(group)
    };
    members(attempt).into_iter().map(group).collect()
}

/// What the main containers of so many pods of each role request together.
fn requests(attempt: &Attempt, members: &[(Role, u32)]) -> Result<BTreeMap<String, String>, Invalid> {
    let (mut millicores, mut memory, mut gpus) = (0, 0, BTreeMap::<String, i64>::new());
    for &(role, count) in members {
        millicores += attempt.millicores(role)? * u64::from(count);
        memory += attempt.app.memory(role).request.as_mib() * u64::from(count);
        for gpu in attempt.app.fields(role).gpu.iter().filter(|gpu| gpu.quantity > 0) {
            let total = gpus.entry(gpu.name.clone()).or_default();
            *total = total.saturating_add(gpu.quantity.saturating_mul(count.into()));
        }
    }
    let basics =
        [("cpu".to_owned(), cpu(millicores)), ("memory".to_owned(), ByteSize::mib(memory).to_string())];
    Ok(gpus.into_iter().map(|(name, count)| (name, count.to_string())).chain(basics).collect())
}
