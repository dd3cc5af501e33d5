//! Whose process is at the other end of a socket.

use std::net::TcpStream;
use std::os::unix::net::UnixStream;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PeerUser {
    /// The user of this process.
    Same,
    Other,
    /// The peer is on another machine or has gone, or the system does not say.
    Unknown,
}

impl PeerUser {
    pub(super) fn of_unix(stream: &UnixStream) -> Self {
        Self::with_id(unix_peer(stream))
    }

    pub(super) fn of_tcp(stream: &TcpStream) -> Self {
        let id = tcp_peer(stream);
        Self::with_id(id.filter(|&id| !may_stand_for_anyone(id)))
    }

    fn with_id(id: Option<u32>) -> Self {
        match id {
            Some(id) if id == crate::user::id() => Self::Same,
            Some(_) => Self::Other,
            None => Self::Unknown,
        }
    }
}

/// Inside a user namespace, every user from outside it is shown as `nobody`.
fn may_stand_for_anyone(id: u32) -> bool {
    const NOBODY: u32 = 65534;
    let maps_all_users = |map: String| map.split_whitespace().eq(["0", "0", "4294967295"]);
    id == NOBODY && !std::fs::read_to_string("/proc/self/uid_map").is_ok_and(maps_all_users)
}

#[cfg(target_os = "linux")]
fn unix_peer(stream: &UnixStream) -> Option<u32> {
    let peer = rustix::net::sockopt::socket_peercred(stream).ok()?;
    Some(peer.uid.as_raw())
}

#[cfg(not(target_os = "linux"))]
#[allow(unsafe_code)]
fn unix_peer(stream: &UnixStream) -> Option<u32> {
    use std::os::fd::AsRawFd;

    let (mut user, mut group) = (0, 0);
    // SAFETY: the descriptor is open, and both pointers are to live integers of the right type.
    let status = unsafe { libc::getpeereid(stream.as_raw_fd(), &mut user, &mut group) };
    (status == 0).then_some(user)
}

#[cfg(not(target_os = "linux"))]
fn tcp_peer(_: &TcpStream) -> Option<u32> {
    None
}

/// Asks the kernel for the socket at the other end, as `ss` does: see sock_diag(7) and
/// `linux/inet_diag.h`. `/proc/net/tcp` says the same, but takes milliseconds to list every socket.
#[cfg(target_os = "linux")]
fn tcp_peer(stream: &TcpStream) -> Option<u32> {
    use std::net::IpAddr;

    use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

    const SOCK_DIAG_BY_FAMILY: u16 = 20;
    const REQUEST_BYTES: u32 = 72;
    // Offsets in the reply, which is a `nlmsghdr` and an `inet_diag_msg`.
    const KIND: usize = 4;
    const PORTS: usize = 20;
    const USER: usize = 80;
    const INODE: usize = 84;

    let (peer, own) = (stream.peer_addr().ok()?, stream.local_addr().ok()?);
    let padded = |address: IpAddr| match address.to_canonical() {
        IpAddr::V4(address) => [&address.octets()[..], &[0; 12]].concat(),
        IpAddr::V6(address) => address.octets().to_vec(),
    };
    let family = match peer.ip().to_canonical() {
        IpAddr::V4(_) => libc::AF_INET,
        IpAddr::V6(_) => libc::AF_INET6,
    };
    let ports = [peer.port().to_be_bytes(), own.port().to_be_bytes()].concat();
    let request = [
        &REQUEST_BYTES.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
        &[0; 8], // No sequence number or sender.
        &[family as u8, libc::IPPROTO_TCP as u8, 0, 0],
        &[0xFF; 4], // In any state.
        &ports,
        &padded(peer.ip()),
        &padded(own.ip()),
        &[0; 4],    // On any interface.
        &[0xFF; 8], // With any cookie.
    ]
    .concat();

    let (family, protocol) = (AddressFamily::NETLINK, Some(net::netlink::SOCK_DIAG));
    let kernel =
        net::socket_with(family, SocketType::DGRAM, SocketFlags::CLOEXEC, protocol).ok()?;
    net::send(&kernel, &request, SendFlags::empty()).ok()?;
    // The kernel has answered by the time that `send` returns.
    let mut reply = [0; 512];
    let (length, _) = net::recv(&kernel, &mut reply[..], RecvFlags::DONTWAIT).ok()?;
    let reply = &reply[..length];
    let number = |offset: usize| Some(u32::from_ne_bytes(*reply.get(offset..)?.first_chunk()?));

    // Without such a connection, the kernel describes whatever listens on the peer's port.
    let is_the_peer = reply.get(KIND..KIND + 2)? == SOCK_DIAG_BY_FAMILY.to_ne_bytes()
        && reply.get(PORTS..PORTS + 4)? == ports;
    // A socket that its process has closed has no inode, and is shown as root's.
    if !is_the_peer || number(INODE)? == 0 {
        return None;
    }
    number(USER)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{Shutdown, TcpListener};

    use super::*;

    #[test]
    fn a_peer_is_known_until_it_closes_its_socket() {
        for (bound, dialled) in [
            ("127.0.0.1", "127.0.0.1"),
            ("127.0.0.1", "::ffff:127.0.0.1"),
            ("::ffff:127.0.0.1", "127.0.0.1"),
            ("::1", "::1"),
        ] {
            let listener = TcpListener::bind((bound, 0)).unwrap();
            let port = listener.local_addr().unwrap().port();
            let client = TcpStream::connect((dialled, port)).unwrap();
            let (served, _) = listener.accept().unwrap();
            assert_eq!(PeerUser::of_tcp(&client), PeerUser::Same, "{dialled}");
            client.shutdown(Shutdown::Write).unwrap();
            assert_eq!(PeerUser::of_tcp(&served), PeerUser::Same, "{dialled}");
            drop(client);
            assert_eq!(PeerUser::of_tcp(&served), PeerUser::Unknown, "{dialled}");
        }
    }
}
