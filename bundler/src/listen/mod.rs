//! Receives problems from the Competitive Companion extension.

mod http;
mod message;

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};

pub use http::Reply;
pub use message::{Batch, Message};

use crate::diagnostic::{Diagnostic, Result, fault};
use crate::process;
use crate::text::wording::listed;

/// The ports that the Competitive Companion extension posts every problem to.
const DEFAULT_PORTS: [u16; 7] = [1327, 4244, 6174, 10042, 10043, 10045, 27121];
/// The most connections that may be open at once. The browser extension opens one at a time.
const MAX_CONNECTIONS: usize = 32;

/// A received problem with the connection to answer it on, or the reason why a request was refused.
pub type Delivery = Result<(Message, Reply)>;

pub struct Listener {
    pub port: u16,
    pub deliveries: Receiver<Delivery>,
}

impl Listener {
    pub fn start(requested: Option<u16>) -> Result<Self> {
        let sockets = match requested {
            Some(port) => bind(port).map_err(|error| {
                fault!("cannot listen on port {port}: {error}").help("stop what has it, or choose another `--port`")
            })?,
            None => DEFAULT_PORTS.into_iter().find_map(|port| bind(port).ok()).ok_or_else(|| {
                fault!("cannot listen on any of the extension's ports: {}", listed(DEFAULT_PORTS))
                    .help("choose a `--port`, and add it to the custom ports in the extension's options")
            })?,
        };
        let (port, (sender, deliveries)) = (sockets[0].local_addr()?.port(), mpsc::sync_channel(0));
        for socket in sockets {
            let sender = sender.clone();
            process::detach(move || accept(&socket, Arc::new(sender)))?;
        }
        Ok(Self { port, deliveries })
    }
}

/// Listens on a port of both the IPv4 and the IPv6 loopback address. A browser may resolve `localhost` to either, so it
/// is an error if another program has the port on one of them.
fn bind(port: u16) -> io::Result<Vec<TcpListener>> {
    let first = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    match TcpListener::bind((Ipv6Addr::LOCALHOST, first.local_addr()?.port())) {
        Ok(second) => Ok(vec![first, second]),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        // Any other error means that the machine has no IPv6, so IPv4 alone is enough.
        Err(_) => Ok(vec![first]),
    }
}

/// Accepts connections for ever. Each gets a thread, so that a silent connection delays no other.
fn accept(socket: &TcpListener, sender: Arc<SyncSender<Delivery>>) {
    for stream in socket.incoming().flatten() {
        let started = if Arc::strong_count(&sender) > MAX_CONNECTIONS {
            Err(fault!("refused a request: {MAX_CONNECTIONS} connections are open already"))
        } else {
            let sender = sender.clone();
            process::detach(move || serve(stream, &sender))
        };
        // Sending on the channel fails only once the main thread has stopped receiving.
        if let Err(error) = started {
            let _ = sender.send(Err(error));
        }
    }
}

fn serve(stream: TcpStream, sender: &SyncSender<Delivery>) {
    let read = match http::read_post(&stream) {
        Ok(None) => return,
        Ok(Some(body)) => Message::read(&body).map_err(|why| http::HttpRefusal::new(http::BAD_REQUEST, why)),
        Err(refusal) => Err(refusal),
    };
    let reply = Reply::to(stream);
    match read {
        Ok(message) => drop(sender.send(Ok((message, reply)))),
        Err(refusal) => {
            let _ = sender.send(Err(Diagnostic::new(format!("refused a request: {}", refusal.why))));
            reply.refuse(&refusal);
        }
    }
}
