//! The server that SparkR takes for a JVM. Each connection is a series of method calls on objects
//! that R knows by id.

mod call;
mod session;
mod wire;

use std::collections::HashMap;
use std::io::{self, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

use crate::secret::Secret;
use crate::{Error, Result, classes};
use wire::Request;

pub use call::{Call, Class, Method, Object, Reply};
pub use session::Session;
pub use wire::Value;

/// Serves `session` on a loopback port until the process ends, and returns the port and its secret.
pub fn listen(session: Session) -> Result<(u16, Secret)> {
    let (listener, secret) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Secret::generate());
    let endpoint = (listener.local_addr()?.port(), secret.clone());
    let session = Arc::new(session);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (connection, secret) =
                (Connection { session: session.clone(), objects: HashMap::new() }, secret.clone());
            thread::spawn(move || connection.serve(&stream, &secret));
        }
    });
    Ok(endpoint)
}

/// R may still be about to release an id from an earlier connection, so none is ever used twice.
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// SparkR forgets all its objects when it closes the connection.
struct Connection {
    session: Arc<Session>,
    objects: HashMap<String, Object>,
}

impl Connection {
    fn serve(mut self, mut stream: &TcpStream, secret: &Secret) -> io::Result<()> {
        stream.set_nodelay(true)?;
        if !secret.is_sent_on(stream) {
            return stream.write_all(&wire::text("err"));
        }
        stream.write_all(&wire::text("ok"))?;
        let mut reader = BufReader::new(stream);
        loop {
            let message = wire::read_message(&mut reader)?;
            let reply = Request::decode(message)
                .and_then(|request| self.answer(request))
                .and_then(|value| wire::success(&value));
            stream.write_all(&reply.unwrap_or_else(|error| wire::failure(&error.to_string())))?;
        }
    }

    fn answer(&mut self, request: Request) -> Result<Value> {
        let Request { is_static, target, method, arguments } = request;
        if is_static && target == "SparkRHandler" {
            return self.handle_own(&method, arguments);
        }
        let this = (!is_static).then(|| call::find(&self.objects, &target)).transpose()?;
        let class = this.map(|object| object.class).or_else(|| classes::by_name(&target));
        let name = format!("{}.{method}", class.map_or(&*target, |class| class.name));
        let run = class
            .and_then(|class| classes::method(class, &method))
            .ok_or_else(|| Error::Unsupported(name.clone()))?;
        let reply = run(&Call { name, session: &self.session, objects: &self.objects, this, arguments })?;
        Ok(self.publish(reply))
    }

    fn handle_own(&mut self, method: &str, arguments: Vec<Value>) -> Result<Value> {
        match (method, arguments.into_iter().next()) {
            ("echo", Some(value)) => Ok(value),
            ("rm", Some(Value::Text(id))) => {
                self.objects.remove(&id);
                Ok(Value::Null)
            }
            _ => Err(Error::Unsupported(format!("SparkRHandler.{method}"))),
        }
    }

    /// Gives each object in a reply its id.
    fn publish(&mut self, reply: Reply) -> Value {
        match reply {
            Reply::Value(value) => value,
            Reply::List(replies) => {
                Value::List(replies.into_iter().map(|reply| self.publish(reply)).collect())
            }
            Reply::Object(object) => {
                let id = NEXT_ID.fetch_add(1, Relaxed).to_string();
                self.objects.insert(id.clone(), object);
                Value::Object(id)
            }
        }
    }
}
