//! The one description of how to start a native application's processes.

use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, launch, local_path, s3_object};

use super::{Application, Program, Role};
use crate::resource::{Language, StringMap};

/// What differs between a pod and a local process.
pub struct Site<'a> {
    /// The path of the `firesteel` binary.
    pub firesteel: &'a str,
    /// The path of the launch folder.
    pub folder: &'a str,
    /// Settings that the launcher decides, such as the master.
    pub settings: Conf,
}

/// The files and processes of one attempt.
pub struct Launch {
    /// The launch folder's content, less the credentials.
    pub files: StringMap,
    /// The driver.
    pub driver: Process,
    /// Each executor, which also needs its id in its environment.
    pub executor: Process,
}

/// How to start a process.
pub struct Process {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Variables to add to its environment.
    pub env: StringMap,
}

impl Application {
    /// Describes an attempt on the native engine.
    pub fn launch(&self, site: Site) -> Launch {
        let mut conf = self.conf.clone();
        conf.set(keys::APP_UID, &self.uid);
        conf.set(keys::APP_SUCCESSES, self.successes);
        conf.set(keys::EXECUTOR_INSTANCES, self.instances.max(1));
        if self.is_dynamic() {
            conf.set(keys::INITIAL_EXECUTORS, self.instances);
        }
        conf.0.extend(site.settings.0);
        // These shape pods. The processes would only report them as unused.
        conf.0.retain(|key, _| !key.starts_with("spark.kubernetes."));
        let mut files =
            StringMap::from([(launch::CONF_FILE.to_owned(), serde_json::json!(conf).to_string())]);

        let firesteel = |words: &[&str]| {
            [site.firesteel].iter().chain(words).map(|word| word.to_string()).collect::<Vec<_>>()
        };
        let (option, source_file) =
            if self.spec.language == Language::SQL { ("--sql", "main.sql") } else { ("--script", "main.R") };
        let script = |path: &str| (firesteel(&["driver", option, path, "--"]), firesteel(&["executor"]));
        let (mut driver, executor) = match &self.program {
            Program::Example(example) => {
                (firesteel(&["driver", "--example", &format!("{example:?}"), "--"]), firesteel(&["executor"]))
            }
            Program::Source(source) => {
                files.insert(source_file.to_owned(), source.clone());
                script(&format!("{}/{source_file}", site.folder))
            }
            Program::File(file) if self.spec.language != Language::Rust => script(&explicit_path(file)),
            Program::File(file) => (vec![explicit_path(file)], vec![explicit_path(file)]),
            Program::Class => unreachable!("only Java and Scala have classes, and they run on Apache Spark"),
        };
        driver.extend(self.spec.arguments.iter().cloned());

        let process = |role: Role, command| {
            let variables =
                self.conf.with_prefix(role.env_prefix()).chain([(launch::FOLDER_VARIABLE, site.folder)]);
            Process {
                command,
                env: variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            }
        };
        Launch { files, driver: process(Role::Driver, driver), executor: process(Role::Executor, executor) }
    }
}

/// A path that is neither looked up in `PATH` nor taken for an option.
fn explicit_path(file: &str) -> String {
    let path = local_path(file).unwrap_or(file);
    if path.starts_with(['/', '.']) || s3_object(path).is_some() {
        path.to_owned()
    } else {
        format!("./{path}")
    }
}
