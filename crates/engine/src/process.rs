use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::{env, fs, io};

use firesteel_contract::conf::{Key, keys};
use firesteel_contract::{Conf, Credentials, Report, launch};
use prometheus::Registry;
use tokio::net::TcpListener;
use uuid::Uuid;

use crate::driver::Driver;
use crate::error::During;
use crate::executor::Departure;
use crate::files::added::AddedFiles;
use crate::files::scratch::Scratch;
use crate::files::store::Stores;
use crate::monitor::{self, Monitor};
use crate::rpc::Network;
use crate::shared::Counters;
use crate::{Error, Result};

/// What a driver or an executor was told by its launcher, and what it has one of.
pub struct Process {
    pub conf: Conf,
    /// Tells this attempt from any other.
    pub app_id: String,
    /// The same in every attempt.
    pub app_uid: String,
    pub scratch: Arc<Scratch>,
    pub stores: Arc<Stores>,
    pub added: AddedFiles,
    pub metrics: Registry,
    pub counters: Counters,
    /// Only a driver has one.
    pub monitor: OnceLock<Arc<Monitor>>,
    pub departure: Departure,
    pub ui_address: OnceLock<SocketAddr>,
    report: OnceLock<Report>,
    launch_folder: Option<PathBuf>,
    pod_ip: Option<IpAddr>,
}

impl Process {
    /// A process that no launcher started.
    pub fn standalone(conf: Conf) -> Result<Self> {
        firesteel_telemetry::secrets::learn(&conf)?;
        conf.check()?;
        let app_id = conf.get(keys::APP_ID)?.unwrap_or_else(|| format!("local-{}", Uuid::new_v4().simple()));
        let (scratch, metrics) = (Arc::new(Scratch::create()?), Registry::new());
        Ok(Self {
            app_uid: conf.get(keys::APP_UID)?.unwrap_or_else(|| app_id.clone()),
            app_id,
            stores: Arc::new(Stores::new(conf.clone())),
            added: AddedFiles::new(scratch.path()),
            counters: Counters::register(&metrics).map_err(Error::application)?,
            conf,
            scratch,
            metrics,
            monitor: OnceLock::new(),
            departure: Departure::default(),
            ui_address: OnceLock::new(),
            report: OnceLock::new(),
            launch_folder: None,
            pod_ip: None,
        })
    }

    /// Ends the monitor, and sums the process up. Only the first call counts.
    pub fn finish(&self, error: Option<String>) -> &Report {
        self.report.get_or_init(|| {
            let totals = self.monitor.get().map(|monitor| monitor.finish(error.clone())).unwrap_or_default();
            Report { error: error.unwrap_or_default(), counters: self.counters.values(), ..totals }
        })
    }

    pub fn from_environment() -> Result<Self> {
        let launch_folder = env::var_os(launch::FOLDER_VARIABLE).map(PathBuf::from);
        let conf = match &launch_folder {
            None => Conf::default(),
            Some(folder) => {
                let path = folder.join(launch::CONF_FILE);
                fs::read(&path).and_then(|json| Ok(serde_json::from_slice(&json)?)).on_path("read", &path)?
            }
        };
        let pod_ip = variable(launch::POD_IP_VARIABLE)?;
        Ok(Self { launch_folder, pod_ip, ..Self::standalone(conf)? })
    }

    pub fn in_pod(&self) -> bool {
        self.pod_ip.is_some()
    }

    pub fn launch_folder(&self) -> Result<PathBuf> {
        let missing =
            || Error::application("separate executors need a launcher; use `firesteel run` or `submit`");
        self.launch_folder.clone().ok_or_else(missing)
    }

    pub fn network(&self) -> Result<Network> {
        let folder = self.launch_folder()?;
        Network::new(&Credentials::read(&folder).on_path("read the credentials in", &folder)?, &self.conf)
    }

    /// Listens on the port that `key` gives, and tells the address at which peers reach it.
    pub async fn listen(&self, key: Key<Option<u16>>) -> Result<(TcpListener, SocketAddr)> {
        let port = self.conf.get(key)?.unwrap_or(0);
        self.bind(port).await.during(|| format!("listen on port {port}"))
    }

    /// Serves the metrics, and a driver's pages, in the background.
    pub async fn serve_ui(&self, driver: Option<Driver>) -> Result<()> {
        if !self.conf.get(keys::UI)? {
            return Ok(());
        }
        let port = self.conf.get(keys::UI_PORT)?;
        let bound = match self.bind(port).await {
            // On one machine, several processes have the same settings.
            Err(error) if error.kind() == io::ErrorKind::AddrInUse && !self.in_pod() => self.bind(0).await,
            bound => bound,
        };
        let (listener, address) = bound.during(|| format!("serve metrics on port {port}"))?;
        self.ui_address.get_or_init(|| address);
        let monitor = self.monitor.get().cloned();
        monitor.iter().for_each(|_| tracing::info!("the UI is at http://{address}/"));
        tracing::info!("metrics are at http://{address}/metrics");
        tokio::spawn(axum::serve(listener, monitor::routes(self, monitor.zip(driver))).into_future());
        Ok(())
    }

    async fn bind(&self, port: u16) -> io::Result<(TcpListener, SocketAddr)> {
        let local: IpAddr = match self.pod_ip {
            None => Ipv4Addr::LOCALHOST.into(),
            Some(IpAddr::V4(_)) => Ipv4Addr::UNSPECIFIED.into(),
            Some(IpAddr::V6(_)) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let listener = TcpListener::bind((local, port)).await?;
        let address = SocketAddr::new(self.pod_ip.unwrap_or(local), listener.local_addr()?.port());
        Ok((listener, address))
    }
}

/// The value of an environment variable that a launcher sets.
pub fn variable<T: std::str::FromStr>(name: &str) -> Result<Option<T>> {
    let parse =
        |text: String| text.parse().map_err(|_| Error::application(format!("{name} cannot be {text:?}")));
    env::var(name).ok().map(parse).transpose()
}
