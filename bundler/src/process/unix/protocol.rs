//! The protocol between the tool and a launcher process. A message is JSON after its length, and file descriptors
//! travel beside it as ancillary data.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::limits::Limit;
use crate::process::launch::LaunchSpec;

/// The size of the ancillary data that passes three descriptors: a program's stdin, stdout and stderr.
const DESCRIPTOR_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

#[derive(Serialize, Deserialize)]
pub enum LauncherRequest {
    /// Starts a program. The launcher replies with [`Started`] or an error, and with an exit report when the program
    /// ends.
    Start(LaunchSpec),
    Stop,
}

#[derive(Serialize, Deserialize)]
pub struct Started {
    pub pid: u32,
    pub refused: Vec<Limit>,
}

pub fn send(mut socket: &UnixStream, message: &impl Serialize, descriptors: &[OwnedFd]) -> io::Result<()> {
    let json = serde_json::to_vec(message)?;
    let bytes = [&(json.len() as u32).to_le_bytes()[..], &json].concat();
    let (borrowed, mut space) =
        (Vec::from_iter(descriptors.iter().map(AsFd::as_fd)), [MaybeUninit::uninit(); DESCRIPTOR_SPACE]);
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    if !borrowed.is_empty() {
        ancillary.push(SendAncillaryMessage::ScmRights(&borrowed));
    }
    let sent =
        retry_on_intr(|| rustix::net::sendmsg(socket, &[IoSlice::new(&bytes)], &mut ancillary, SendFlags::empty()))?;
    socket.write_all(&bytes[sent..])
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let (mut length, mut space) = ([0; 4], [MaybeUninit::uninit(); DESCRIPTOR_SPACE]);
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let received = retry_on_intr(|| {
        rustix::net::recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut ancillary, RecvFlags::empty())
    })?;
    let mut descriptors = Vec::new();
    for message in ancillary.drain() {
        if let RecvAncillaryMessage::ScmRights(passed) = message {
            descriptors.extend(passed);
        }
    }
    for descriptor in &descriptors {
        rustix::io::fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    }
    socket.read_exact(&mut length[received.bytes..])?;
    let mut json = vec![0; u32::from_le_bytes(length) as usize];
    socket.read_exact(&mut json)?;
    Ok((serde_json::from_slice(&json)?, descriptors))
}
