//! The server that SparkR takes for a JVM. Each connection is a series of method calls on objects
//! that R knows by id.

mod call;
mod session;
mod value;
mod wire;

use std::collections::HashMap;
use std::io::{self, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use firesteel_engine::JobGroup;
use parking_lot::Mutex;

use crate::secret::Secret;
use crate::{Error, Result, classes};
use session::Client;
use wire::Request;

pub use call::{Call, Class, Method, Object, Reply};
pub use session::Session;
pub use value::Value;
pub use wire::{MAX_NESTING, with_length};

/// Serves `session` on a loopback port until the process ends, and returns the port and its secret.
pub fn listen(session: Session) -> Result<(u16, Secret)> {
    let (listener, secret) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Secret::generate());
    let endpoint = (listener.local_addr()?.port(), secret.clone());
    let server = Arc::new(Server { session, secret, objects: Mutex::default(), latest: Mutex::default() });
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let server = server.clone();
            // Expressions and plans are dropped by recursion. Only the pages that are touched take memory.
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || server.serve(&stream));
        }
    });
    Ok(endpoint)
}

const STACK_BYTES: usize = 512 << 20;

struct Server {
    session: Session,
    secret: Secret,
    objects: Mutex<Objects>,
    /// The jobs of the latest connection.
    latest: Mutex<Option<JobGroup>>,
}

#[derive(Default)]
struct Objects {
    by_id: HashMap<String, Object>,
    /// R may still be about to release an id from an earlier session, so none is ever used twice.
    next_id: u64,
}

impl Server {
    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        if !self.secret.greets(stream)? {
            return Ok(());
        }
        // R has one connection at a time, so it has stopped waiting on the one before.
        let jobs = self.session.spark.job_group();
        self.latest.lock().replace(jobs.clone()).iter().for_each(JobGroup::cancel);
        let mut reader = BufReader::new(stream);
        loop {
            let message = wire::read_message(&mut reader)?;
            let reply = Request::decode(message).and_then(|request| jobs.run(|| self.answer(request)));
            wire::reply(stream, reply)?;
        }
    }

    fn answer(&self, request: Request) -> Result<Value> {
        let (Request { is_static, target, method, arguments }, mut objects) = (request, self.objects.lock());
        if is_static && target == "SparkRHandler" {
            return self.handle_own(&method, &arguments, &mut objects);
        }
        let this = (!is_static).then(|| call::find(&objects.by_id, &target)).transpose()?;
        let class = this.map(|object| object.class).or_else(|| classes::by_name(&target));
        let name = format!("{}.{method}", class.map_or(&*target, |class| class.name));
        let run = class
            .and_then(|class| classes::method(class, &method))
            .ok_or_else(|| Error::Unsupported(name.clone()))?;
        let reply = run(&Call { name, session: &self.session, objects: &objects.by_id, this, arguments })?;
        Ok(objects.publish(reply))
    }

    fn handle_own(&self, method: &str, arguments: &[Value], objects: &mut Objects) -> Result<Value> {
        match (method, arguments) {
            ("echo", [value]) => return Ok(value.clone()),
            ("rm", [Value::Text(ids)]) => ids.split(',').for_each(|id| drop(objects.by_id.remove(id))),
            ("introduce", [Value::Text(version), Value::Bool(is_known)]) => {
                self.session
                    .client
                    .get_or_init(|| Client { version: version.clone(), reads_whole_columns: *is_known });
            }
            _ => return Err(Error::Unsupported(format!("SparkRHandler.{method}"))),
        }
        Ok(Value::Null)
    }
}

impl Objects {
    /// Gives each object in a reply its id.
    fn publish(&mut self, reply: Reply) -> Value {
        match reply {
            Reply::Value(value) => value,
            Reply::List(replies) => {
                Value::List(replies.into_iter().map(|reply| self.publish(reply)).collect())
            }
            Reply::Object(object) => {
                self.next_id += 1;
                self.by_id.insert(self.next_id.to_string(), object);
                Value::Object(self.next_id.to_string())
            }
            Reply::Stopped => {
                self.by_id.clear();
                Value::Null
            }
        }
    }
}
