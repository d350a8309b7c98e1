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

/// The extension posts to all of these.
const DEFAULT_PORTS: [u16; 7] = [1327, 4244, 6174, 10042, 10043, 10045, 27121];
/// At once. The extension makes one at a time.
const MAX_CONNECTIONS: usize = 32;

/// A problem and the way to answer its sender, or why a request was refused.
pub type Delivery = Result<(Message, Reply)>;

pub struct Listener {
    pub port: u16,
    pub deliveries: Receiver<Delivery>,
}

impl Listener {
    pub fn start(asked: Option<u16>) -> Result<Self> {
        let sockets = match asked {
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

/// A browser may take `localhost` for either kind of address, so another program must not have one of them.
fn bind(port: u16) -> io::Result<Vec<TcpListener>> {
    let first = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    match TcpListener::bind((Ipv6Addr::LOCALHOST, first.local_addr()?.port())) {
        Ok(second) => Ok(vec![first, second]),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        // The machine has no IPv6.
        Err(_) => Ok(vec![first]),
    }
}

/// Each connection has a thread, so that one which says nothing holds up no other.
fn accept(socket: &TcpListener, sender: Arc<SyncSender<Delivery>>) {
    for stream in socket.incoming().flatten() {
        let started = if Arc::strong_count(&sender) > MAX_CONNECTIONS {
            Err(fault!("refused a request: {MAX_CONNECTIONS} connections are open already"))
        } else {
            let sender = sender.clone();
            process::detach(move || serve(stream, &sender))
        };
        // Sending fails only when nobody listens any more.
        if let Err(error) = started {
            let _ = sender.send(Err(error));
        }
    }
}

fn serve(stream: TcpStream, sender: &SyncSender<Delivery>) {
    let read = match http::read_post(&stream) {
        Ok(None) => return,
        Ok(Some(body)) => Message::read(&body).map_err(|why| http::Refusal::new(http::BAD_REQUEST, why)),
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
