//! The listening socket. Its connections inherit its options, which end those whose client has vanished.

use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use socket2::{Domain, Socket, TcpKeepalive, Type};

const BACKLOG: i32 = 2048;
/// How long a client may be silent before it is probed, and how long it may leave a reply unread.
const CLIENT_PATIENCE: Duration = Duration::from_secs(60);

pub(super) fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    allow_many_connections();
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    socket.set_reuse_address(true)?;
    socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(CLIENT_PATIENCE))?;
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(CLIENT_PATIENCE))?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(socket.into())
}

/// A call holds two descriptors, and most systems start a process with a limit of 1,024 that it may raise.
fn allow_many_connections() {
    const WANTED: u64 = 65_536;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let raised = maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
    if current.is_some_and(|current| current < raised)
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum })
    {
        tracing::warn!("Cannot raise the limit on open files: {error}");
    }
}
